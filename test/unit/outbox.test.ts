// A submit command whose reply does not arrive. The receipts are real, and the scheduler is a line of bash.
import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { Outbox } from '../../server/engine/jobs/again/outbox';
import { Host } from '../../server/hosts/host';
import { linkToThisMachine } from '../../server/hosts/this-machine';
import { jobWith } from '../../server/model/cluster/job';
import { parseSubmit } from '../../server/schedulers/slurm/answers';
import { Store } from '../../server/store/store';
import { systemClock } from '../../server/system/clock';
import { Database } from '../../server/system/sqlite';
import { linesOf } from '../support/lab';

const job = (id, rest = {}) => ({ ...jobWith({ id, task: 3, name: 'fit', state: 'ended', ...rest }), absences: 0 });
const failed = job('7');
const minute = 60_000;

/** Stores the command, and loses the link before it has run. `arrives` runs it after all. */
async function cutOff(ending) {
  const folder = mkdtempSync(join(tmpdir(), 'chunkwatch-test-'));
  const host = new Host(async () => linkToThisMachine(), '');
  const store = new Store(new Database(':memory:'), systemClock).jobsOf('north');
  onTestFinished(() => {
    host.close();
    rmSync(folder, { recursive: true });
  });
  store.save([failed]);
  const site = { host, store, workFolder: async () => folder, noteStored() {} };
  const again = {
    async send(script) {
      const answer = await host.run(script);
      return parseSubmit({ ...answer, stdout: answer.stdout.toString() });
    },
  };
  let script;
  const losing = { send: (text) => Promise.reject(new Error((script = text))) };
  const command = `echo ran >>${folder}/ledger; ${ending}`;
  await new Outbox(site).send(losing, {
    command,
    jobs: [failed],
    path: '/w/job.sh',
    basis: { submission: { args: [] } },
  });
  // As after a restart.
  const outbox = new Outbox(site);
  expect(outbox.isInDoubt(failed)).toBe(true);
  return {
    store,
    outbox,
    sentAt: store.reruns.inState('open')[0].sentAt,
    arrives: () => again.send(script),
    starts: () => linesOf(`${folder}/ledger`).length,
    async settled() {
      await outbox.settle(again);
      return outbox.isInDoubt(failed) ? 'in doubt' : (store.get(failed).nextId ?? 'free');
    },
  };
}

test('a command that has not begun when it is looked for never does', async () => {
  const { settled, arrives, starts } = await cutOff('echo 8');
  expect(await settled()).toBe('free');
  await arrives();
  expect(starts()).toBe(0);
});

test.each([
  ['echo Submitted batch job 8', '8'],
  ['echo "sbatch: error: invalid partition" >&2; exit 1', 'free'],
  ['echo "sbatch: error: Socket timed out on send/recv operation" >&2; exit 1', 'in doubt'],
  ['kill -KILL $BASHPID', 'in doubt'],
])('the receipt of %j leaves the job %s', async (ending, expected) => {
  const { settled, arrives, starts } = await cutOff(ending);
  await arrives();
  await arrives();
  expect([await settled(), starts()]).toEqual([expected, 1]);
});

test('without an answer, only a job of the same name, time, tasks and script is taken for the new try', async () => {
  const { store, sentAt, settled, arrives } = await cutOff('true');
  await arrives();
  const submittedAt = sentAt + 1000;
  store.save([
    job('8', { submittedAt: sentAt - minute }),
    job('9', { submittedAt }),
    job('9', { submittedAt, task: 4 }),
  ]);
  store.save([job('10', { submittedAt }), job('11', { submittedAt, name: 'other' })]);
  store.origins.save(job('10'), { scriptPath: '/w/other.sh' });
  expect(await settled()).toBe('in doubt');
  store.save([job('12', { submittedAt })]);
  expect([await settled(), store.get(job('12')).earlierIds]).toEqual(['12', ['7']]);
});

test('one whose job never shows is given up after three late listings, and is remembered', async () => {
  const { store, outbox, sentAt, settled, arrives } = await cutOff('true');
  await arrives();
  for (const minutes of [1, 2, 3, 6, 7]) outbox.giveUpOverdue(sentAt + minutes * minute);
  expect(await settled()).toBe('in doubt');
  outbox.giveUpOverdue(sentAt + 8 * minute);
  expect([await settled(), store.reruns.inState('lost').length]).toEqual(['free', 1]);
});
