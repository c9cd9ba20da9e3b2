// A run that needs all that a relay does, with the server stopped from its first jobs to its end.
import { existsSync, readFileSync, writeFileSync } from 'node:fs';
import { expect } from 'vitest';
import { waitFor } from './dashboard';
import { closing } from './fixtures';
import { linesOf } from './lab';
import { webhookReceiver } from './receiver';
import { until } from './until';

const note = (step) => `echo "${step} $CHUNK_INDEX.$CHUNK_ATTEMPT" >>"$CHUNK_RUN_DIR/starts"`;

const runFile = (cluster, target, notify) => ({
  name: 'weekend',
  notify,
  cluster,
  axes: { n: [1, 2, 3, 4] },
  resources: { memory: '200M', time: '5m' },
  steps: {
    square: {
      maxRunning: 2,
      retry: { memory: ['200M', '600M'] },
      outputs: { square: 'square.txt' },
      command: [
        note('square'),
        waitFor('go'),
        '[ $CHUNK_N != 2 ] || /usr/bin/python3 -c "import time; kept = b\'x\' * (300 << 20); time.sleep(30 * ($CHUNK_ATTEMPT == 1))"',
        'echo $((CHUNK_N * CHUNK_N)) >"$CHUNK_OUT/square.txt"',
      ].join('\n'),
    },
    table: {
      after: 'square',
      groupBy: 2,
      outputs: { table: { file: 't.csv', mergeTo: target } },
      command: `${note('table')}\nprintf 'square\\n%s\\n' $(cat "$(inputs square square)") >"$CHUNK_OUT/t.csv"`,
    },
    slow: {
      each: [],
      resources: { timeSoft: '4s' },
      retry: { continue: 9 },
      // Its first try saves a checkpoint when it is warned.
      command: `[ ! -e "$CHUNK_WORK/saved" ] || exit 0\ntrap 'touch "$CHUNK_WORK/saved"; exit 0' USR1\nsleep 60 & wait`,
    },
  },
});

/** True once a relay has taken the last turn. */
function hasRelayStopped(folder) {
  const turns = `${folder}/_chunkwatch/relay/turns`;
  let last = 0;
  for (let turn = 1; turn < 1000; turn++) if (existsSync(`${turns}/${turn}`)) last = turn;
  return last > 0 && !readFileSync(`${turns}/${last}`, 'utf8').startsWith('going');
}

/** `site` gives a run's jobs in the queue, and what its scheduler has mailed if it does so. */
export async function spendWeekend({ app, cluster, site }, whenOver) {
  const hook = closing(await webhookReceiver(), whenOver);
  const target = `${site.folder}/merged.csv`;
  const id = await app.submit(
    runFile(cluster, target, { webhook: hook.url, mail: site.mails && 'me@localhost.localdomain' }),
  );
  const { folder, away } = await app.until(id, ({ counts }) => counts.running + counts.queued > 0);
  expect(away).toEqual({ goesOn: true, waits: [], problem: null });
  await app.cli('stop');
  writeFileSync(`${folder}/go`, '');
  await until(() => hasRelayStopped(folder), Boolean, 240_000);

  expect(readFileSync(target, 'utf8')).toBe('n,square\n1,1\n2,4\n3,9\n4,16\n');
  const starts = ['1.1', '2.1', '2.2', '3.1', '4.1'].map((one) => `square ${one}`);
  starts.push(...[1, 2, 3, 4].map((chunk) => `table ${chunk}.1`));
  expect(linesOf(`${folder}/starts`).sort()).toEqual(starts);
  await until(
    () => site.liveJobs(id),
    (jobs) => jobs.length === 0,
  );

  const mailed = () => site.mails().filter(({ name }) => name.includes(id));
  if (site.mails)
    expect(await until(mailed, ({ length }) => length > 0)).toMatchObject([{ name: `weekend-${id}_is_done._9_done` }]);

  const returnedAt = new Date().toISOString();
  await app.cli('url');
  expect((await app.rested(id)).state).toBe('done');
  const attempts = async (step, chunk) => (await app.run(`${id}%2F${step}`)).chunks[chunk - 1].attempts;
  expect(await attempts('square', 2)).toMatchObject([
    { state: 'failed', cause: 'memory', memoryBytes: 200 << 20 },
    { state: 'done', memoryBytes: 600 << 20 },
  ]);
  expect((await attempts('slow', 1))[0]).toMatchObject({ state: 'failed', cause: 'time' });
  const events = await app.api(`/runs/${id}/events`);
  const retry = events.find(({ type, step }) => type === 'retry' && step === 'square');
  expect([retry.text, retry.at < returnedAt]).toEqual([expect.stringMatching(/with 600 MB: out of memory/), true]);
  expect(events.map(({ type }) => type)).toEqual(expect.not.arrayContaining(['outdated']));
  expect(events.filter(({ type, step }) => type === 'relayed' && step === 'table.merge')).toHaveLength(1);
  expect(linesOf(`${folder}/starts`).sort()).toEqual(starts);
  const { messages } = await until(
    () => app.api('/notify'),
    ({ messages }) =>
      messages.some(({ state }) => state !== 'pending') && messages.every(({ state }) => state !== 'pending'),
  );
  expect([...new Set(messages.map(({ state }) => state))]).toEqual(['relayed']);
  expect(hook.got).toMatchObject([
    { body: { event: 'done', text: 'weekend is done: 9 done.', run: { id, total: 9 } } },
  ]);
}
