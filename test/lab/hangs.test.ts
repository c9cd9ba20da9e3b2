// A folder that hangs or cannot be read harms nothing else, and leaves nothing behind on the login node.
import { randomBytes } from 'node:crypto';
import { closeSync, openSync, readdirSync, readFileSync, readlinkSync } from 'node:fs';
import { expect, test } from 'vitest';
import { Host } from '../../server/hosts/host';
import { connectOverSsh } from '../../server/hosts/ssh';
import { closing, labDashboard, states } from '../support/fixtures';
import { gated } from '../support/gated';
import { countStart, linesOf, onLab, Site } from '../support/lab';
import { lab } from '../support/machine.js';
import { until } from '../support/until';

/** Of other processes. `holds` may throw for one that has just ended. */
const processesWhere = (holds) =>
  readdirSync('/proc').filter((pid) => {
    try {
      return /^\d+$/.test(pid) && Number(pid) !== process.pid && holds(`/proc/${pid}`);
    } catch {
      return false;
    }
  });

const readersOf = (path) => processesWhere((proc) => readlinkSync(`${proc}/fd/0`) === path);

const withOutput = (name, rest = {}) => ({
  name,
  cluster: 'lab',
  axes: { n: { count: 2 } },
  outputs: { t: 't.csv' },
  command: `${countStart}; printf 'v\\n%s\\n' $CHUNK_N >"$CHUNK_OUT/t.csv"`,
  ...rest,
});

test("while one run's status file hangs, another is killed and a third is run and collected", async () => {
  const { app, site } = labDashboard('slurm');
  const ids = [await app.submit(gated(1)), await app.submit(gated(1))];
  const [hanging, unwanted] = await Promise.all(
    ids.map((id) => app.until(id, ({ chunks }) => chunks[0].attempts[0]?.startedAt)),
  );
  const status = `${hanging.folder}/_chunkwatch/status/0/1.1`;
  onLab(`mkfifo ${status}.fifo; ln ${status} ${status}.real`);
  // While it has a writer, a reader waits with the file open, which shows in the process table.
  const writer = openSync(`${status}.fifo`, 'r+');
  closing({ close: () => closeSync(writer) });
  onLab(`mv ${status}.fifo ${status}`);
  const readers = await until(
    () => readersOf(status),
    (pids) => pids.length > 0,
  );

  await app.json('kill', unwanted.id);
  await until(() => site.liveJobs(unwanted.id).length === 0);
  expect(states(await app.rested(unwanted.id))).toEqual(['killed']);
  const { results } = await app.json('collect', await app.submit(withOutput('third')));
  expect(readFileSync(results[0].path, 'utf8')).toBe('n,v\n1,1\n2,2\n');
  // Nothing has waited for that read to time out.
  expect(readersOf(status)).toEqual(readers);

  await app.json('stop');
  await until(() => readersOf(status).length === 0);
  onLab(`mv ${status}.real ${status}`);
  site.open(hanging, 'go');
  expect((await app.json('wait', hanging.id)).state).toBe('done');
});

test.each(['ssh2', 'openssh'])(
  'with %s, a call that times out or loses its link leaves no process',
  async (transport) => {
    const site = closing(new Site('slurm'));
    const target = {
      destination: `${lab.user}@127.0.0.1`,
      transport,
      port: lab.port,
      identityFile: lab.key,
      knownHosts: lab.knownHosts,
      configFile: null,
    };
    const host = closing(new Host((ask) => connectOverSsh(target, ask), ''));
    const inFolder = () => processesWhere((proc) => readlinkSync(`${proc}/cwd`) === site.folder);
    const hang = async (name, options) => {
      const script = `cd ${site.folder}; trap '' TERM HUP PIPE; sleep 120 | { echo ${name} >>begun; sleep 120; }`;
      const failure = host.run(script, options).catch(({ message }) => message);
      await until(() => linesOf(`${site.folder}/begun`).includes(name));
      return { failure };
    };
    // More than the pipes on the way can hold, as in an upload to a file system that hangs.
    const input = randomBytes(4 * 2 ** 20);
    expect((await host.run('cat', { input })).stdout.equals(input)).toBe(true);

    for (const { failure } of [await hang('plain', { timeoutMs: 1500 }), await hang('fed', { timeoutMs: 1500, input })])
      expect(await failure).toContain('no answer');
    await until(inFolder, (pids) => pids.length === 0, 20_000);

    const { failure } = await hang('closed');
    expect(inFolder()).not.toEqual([]);
    host.close();
    expect(await failure).toContain('closed');
    await until(inFolder, (pids) => pids.length === 0, 20_000);
  },
);

test('a work folder that cannot be read during a collect fails no chunk, and the collect ends once it can', async () => {
  const { app, site } = labDashboard('slurm', { fileLatency: '1s' });
  const id = await app.submit(withOutput('later', { fetch: 'later', retry: { exit: 1 } }));
  const run = await app.rested(id);
  onLab(`chmod 000 ${site.folder}/runs`);
  const collecting = app.json('collect', id);
  await app.until(id, ({ notice }) => notice?.includes('cannot be fetched'));
  // For longer than files are given to show.
  await app.polls(3, 'lab');
  expect(states(await app.run(id))).toEqual(['done', 'done']);

  onLab(`chmod 755 ${site.folder}/runs`);
  expect(readFileSync((await collecting).results[0].path, 'utf8')).toBe('n,v\n1,1\n2,2\n');
  expect([site.lines(run, 'starts').sort(), site.calls('sbatch').length]).toEqual([['1.1', '2.1'], 1]);
});
