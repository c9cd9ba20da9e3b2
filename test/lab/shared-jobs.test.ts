// Chunks that run side by side under a real scheduler's limit on their job's memory.
import { expect, test } from 'vitest';
import { labDashboard, states } from '../support/fixtures';
import { countStart, linesOf, onLab } from '../support/lab';

const storyOf = ({ attempts }) => attempts.map(({ cause, state }) => cause ?? state).join();

test.concurrent.for(['slurm', 'sge'])(
  'on %s, a chunk that runs out of memory takes no finished neighbour with it, and its retry gets more room',
  async (scheduler, { onTestFinished }) => {
    const { app } = labDashboard(scheduler, {}, onTestFinished);
    const command = `${countStart}
      case $CHUNK_N in
        2) exit 3 ;;
        3) kill -SEGV $$ ;;
        4) until [ -e 5 ]; do sleep 0.2; done; /usr/bin/python3 -c 'x = bytearray(300 << 20)' ;;
        5) touch 5 ;;
      esac`;
    const keys = { atOnce: 2, jobs: 1, resources: { memory: '250M' }, setupOnce: 'echo ran >>once', command };
    const run = await app.rested(
      await app.submit({ name: 'room', cluster: 'lab', axes: { n: { count: 5 } }, ...keys }),
    );
    expect(run.chunks.map(storyOf)).toEqual(['done', 'exit', 'signal', 'memory,done', 'done']);
    expect(linesOf(`${run.folder}/starts`).sort().join(' ')).toBe('1.1 2.1 3.1 4.1 4.2 5.1');
    expect(linesOf(`${run.folder}/once`)).toHaveLength(2);
    const events = await app.api(`/runs/${run.id}/events`);
    expect(events.map(({ text }) => text).join()).toContain('500 MB and 1 at once');
  },
);

test.concurrent("a job that is cancelled later does not give one chunk's want of memory to another", async ({
  onTestFinished,
}) => {
  const { app } = labDashboard('slurm', {}, onTestFinished);
  const command = `[ $CHUNK_N = 1 ] || sleep 600; /usr/bin/python3 -c 'x = bytearray(300 << 20)'`;
  const keys = { atOnce: 2, resources: { memory: '250M' }, retry: { memory: [] }, command };
  const id = await app.submit({ name: 'later', cluster: 'lab', axes: { n: { count: 2 } }, ...keys });
  const run = await app.until(id, ({ counts }) => counts.failed > 0);
  onLab(`scancel ${Number.parseInt(run.chunks[0].attempts[0].jobId, 10)}`);
  // Without cgroups, Slurm has ended the whole job at its limit.
  const wasAlone = run.chunks[0].attempts[0].evidence.includes('kernel');
  expect(states(await app.rested(id))).toEqual(['failed:memory', wasAlone ? 'killed' : 'failed:memory']);
});
