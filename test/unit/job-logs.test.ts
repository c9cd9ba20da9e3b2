// The error line of a job that was submitted by hand, and which failures it puts together.
import { expect, test } from 'vitest';
import { FailureLogs, signsOfJob } from '../../server/engine/jobs/failure-logs';
import { masked } from '../../server/model/analysis/triage';
import { jobWith } from '../../server/model/cluster/job';

/** A job's log as Snakemake 7 frames it. */
const bySnakemake = (middle, sample = 'liver') => `Building DAG of jobs...
[Wed Dec 30 01:27:12 2026]
rule map:
    output: ${sample}.bam
    wildcards: sample=${sample}, lane=2

${middle}
Shutting down, this might take some time.
Exiting because a job execution failed. Look above for error message
`;
const report = '[Wed Dec 30 01:27:12 2026]\nError in rule map:\n    jobid: 0\n';
const ownLog = `${report}    log: logs/map.log (check log file(s) for error details)\n`;
const traceback = 'Traceback (most recent call last):\n  File "/w/fit.py", line 5, in <module>\n    fit()\n';

test.each([
  ['bwa: no index', `bwa: no index\n${report}`],
  ['Error in rule map', report],
  ['Error in rule map: see logs/map.log', ownLog],
  ["KeyError: 'depth'", `${traceback}KeyError: 'depth'\nNot cleaning up /w/tmp1.py\n${report}`],
  ['ValueError: no reads', `${report}\nRuleException:\nValueError in file /w/Snakefile, line 14:\nno reads`],
  [
    'MissingOutputException in rule map: liver.bam',
    'Waiting at most 5 seconds for missing files.\nMissingOutputException in rule map in file /w/Snakefile, line 15:\nJob 0 completed successfully, but\nliver.bam',
  ],
])("of Snakemake's job, it is %s", (line, middle) => {
  expect(signsOfJob([bySnakemake(middle)]).errorLine).toBe(`${line} [sample=liver, lane=2]`);
});

test("failures are alike whatever Snakemake's wildcards, but not whatever the error", () => {
  const signature = (error, sample) =>
    masked(signsOfJob([bySnakemake(`${error} ${sample}\n${report}`, sample)]).errorLine);
  expect(signature('no index for', 'liver')).toBe(signature('no index for', 'lung'));
  expect(signature('no index for', 'liver')).not.toBe(signature('no reads for', 'liver'));
});

test.each([
  ['Error: singular', 'fitting\n', 'Error: singular\n'],
  ['Error using fit', 'Error using fit\n', 'Loading matlab/2024a\n'],
  ['stopped at step 4', 'stopped at step 4\n', ''],
  [
    'Diverged: at step 4',
    'submitit ERROR (2026-12-30 01:27:02,989) - Submitted job triggered an exception\n',
    `${traceback}Diverged: at step 4\nsrun: error: node01: task 0: Exited with exit code 1\n`,
  ],
])('of output and errors, it is %s', (line, output, errors) => {
  expect(signsOfJob([output, errors]).errorLine).toBe(line);
});

test("it is read from a rule's own log, where that has any", async () => {
  const ending = { verdict: 'exited', exitCode: 1, detail: '' };
  const jobs = ['a', 'b'].map((id) => ({
    ...jobWith({ id, name: id, task: null, state: 'ended', ending }),
    absences: 0,
  }));
  const files = { '/a/out': bySnakemake(ownLog), '/b/out': bySnakemake(ownLog), '/b/logs/map.log': 'bwa: no index\n' };
  const lines = {};
  const store = {
    get: ({ id }) => jobs.find((job) => job.id === id),
    save: (read) => Object.assign(lines, ...read.map(({ id, errorLine }) => ({ [id]: errorLine }))),
    unreadFailures: () => jobs,
  };
  await new FailureLogs(store, {
    readEnds: async (paths) => paths.map((path) => files[path] ?? ''),
    ownLogs: ({ id }) => [`/${id}/out`],
    folderOf: ({ id }) => `/${id}`,
    launcherOf: () => null,
    onChange() {},
  }).read(0);
  expect(lines).toEqual({
    a: 'Error in rule map: see logs/map.log [sample=liver, lane=2]',
    b: 'bwa: no index [sample=liver, lane=2]',
  });
});

test("an error line has none of a terminal's codes, such as those of tput and of a compiler's links", () => {
  const log = '\x1b[31mError:\x1b(B\x1b[m no \x1b]8;;https://example.org/e7\x07column\x1b]8;;\x07 7\n';
  expect(signsOfJob([log]).errorLine).toBe('Error: no column 7');
});
