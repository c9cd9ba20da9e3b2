// Chunks that run side by side under a real scheduler's limit on their job's memory.
import { expect, test } from 'vitest';
import { labDashboard } from '../support/fixtures';
import { countStart, linesOf } from '../support/lab';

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
