// How a job ended, by `bhist -l`.
import { describe, expect, test } from 'vitest';
import { lsf } from '../../server/schedulers/lsf';
import { readNotice } from '../../server/schedulers/lsf/answers';
import { parseHistory } from '../../server/schedulers/lsf/history';
import { answering } from '../support/captures';
import { answer, now, says, site } from '../support/lsf-answers';

test.each(
  Object.entries({
    'bhist-l-done': 'exited',
    'bhist-l-killed': 'cancelled',
    'memlimit-bhist-l': 'memory',
    'runlimit-bhist-l': 'time',
    'bhist-l-requeued': undefined,
  }),
)('%s', (name, verdict) => {
  const [job] = parseHistory(answer(name).stdout, now, site);
  expect([job.ending?.verdict, job.node, job.startedAt > job.submittedAt]).toEqual([verdict, 'node01', true]);
});

/** As `bhist -l` gives a job with a memory limit, with an event each second. */
function history(...events) {
  const lines = events.map((event, i) => `Fri Dec 25 10:31:${10 + i}: ${event};`);
  return `Job <5>, Job Name <n>, User <me>, Command <x>
Fri Dec 25 10:31:00: Submitted from host <a>, to Queue <normal>, CWD </data>;

 MEMLIMIT
  51200 K
${lines.join('\n')}\n`;
}
const lastOf = (...events) => parseHistory(history(...events), now, site)[0];
const start = (host) => [`Dispatched to <${host}>`, 'Starting (Pid 7)'];
const exit = (code) => `Exited with exit code ${code}. The CPU time used is 0.0 seconds`;
const signal = (name) => `Signal <${name}> requested by user or administrator <me>`;

describe('the history of a requeued job', () => {
  test('gives the last ending, with its node and times', () => {
    expect(lastOf(...start('a'), exit(3), signal('REQUEUE_PEND'), ...start('b'), exit(4))).toMatchObject({
      node: 'b',
      startedAt: Date.parse('2026-12-25T10:31:15Z'),
      endedAt: Date.parse('2026-12-25T10:31:16Z'),
      ending: { exitCode: 4 },
    });
  });

  test('does not let an earlier success or kill stand for a later failure', () => {
    for (const first of [['Done successfully'], [signal('KILL'), exit(130)]])
      expect(lastOf(...start('a'), ...first, signal('REQUEUE_PEND'), ...start('b'), exit(4)).ending.exitCode).toBe(4);
  });

  test.each([
    ['after its end', [exit(3), signal('REQUEUE_PSUSP')]],
    ['while it ran', [signal('REQUEUE_PEND'), exit(130)]],
    ['as IBM words it', [exit(130), 'Completed <exit>; TERM_REQUEUE_ADMIN: job killed and requeued by root']],
    ['for a lost host', ['Exited; job will be requeued and rerun']],
  ])('has no ending yet: %s', (_, events) => expect(lastOf(...start('a'), ...events).ending).toBeNull());

  test('ends when the job is killed as it waits again', () => {
    const job = lastOf(...start('a'), exit(3), signal('REQUEUE_PEND'), signal('KILL'), 'Exited');
    expect([job.ending.verdict, job.startedAt]).toEqual(['cancelled', null]);
  });
});

test('an end that history gives no cause for is not taken for a kill', () => {
  expect(lastOf(...start('a'), 'Exited. The CPU time used is unknown').ending).toMatchObject({
    verdict: 'unknown',
    detail: expect.stringContaining('The CPU time used is unknown'),
  });
});

test("exit 130 is not read as memory on IBM's LSF, which would have said so", async () => {
  const verdictOn = async (identity) => {
    const scheduler = await answering(lsf, says(history(...start('a'), exit(130))), says(identity));
    return (await scheduler.finished({ startedAfter: 0, endedAfter: 0 }))[0].ending.verdict;
  };
  expect([await verdictOn('IBM Spectrum LSF 10.1.0.13'), await verdictOn('volclava 2.2')]).toEqual([
    'signal',
    'memory',
  ]);
});

test("a job's own output and folder are not taken for LSF's verdict", () => {
  expect(lastOf(...start('a'), 'Running with execution home </data/TERM_PAPER>', exit(3)).ending.exitCode).toBe(3);
  expect(readNotice('# LSBATCH: User input\nenv\n\nSuccessfully completed.\nTERM_PROGRAM=tmux\n')).toBeNull();
});
