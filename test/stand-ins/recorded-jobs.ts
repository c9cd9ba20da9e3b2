// A stand-in for the scheduler's view, from the lists that were recorded beside a sample.
import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { jobWith } from '../../server/model/cluster/job';

export function recordedJobs(folder) {
  const lines = (name) =>
    existsSync(join(folder, name)) ? readFileSync(join(folder, name), 'utf8').split('\n').filter(Boolean) : [];
  const job = (label, name, state, ending = null) => {
    const [id, task = null] = label.split('_');
    return jobWith({ id, task: task && Number(task), name, state, ending, endedAt: ending && 0 });
  };
  const ending = (word) => ({
    verdict: word === 'COMPLETED' ? 'exited' : 'cancelled',
    exitCode: word === 'COMPLETED' ? 0 : null,
    detail: word,
  });
  return [
    ...lines('squeue.txt')
      .map((line) => line.split('|'))
      .map(([id, state, , name]) => job(id, name, state === 'RUNNING' ? 'running' : 'queued')),
    ...lines('qstat.txt')
      .slice(2)
      .map((line) => line.trim().split(/ +/))
      .map(([id, , name, , state]) => job(id, name, state === 'r' ? 'running' : 'queued')),
    ...lines('sacct.txt')
      .map((line) => line.split('|'))
      .flatMap(([id, state, ...rest]) =>
        /COMPLETED|CANCELLED/.test(state) ? job(id, rest.at(-1), 'ended', ending(state)) : [],
      ),
  ];
}

export function standInJobs(listed) {
  const all = listed.map((job) => ({ ...job, absences: 0 }));
  return {
    listedAt: Infinity,
    find: ({ id, task }) => all.find((job) => job.id === id && job.task === task),
    matching: () => all,
    wordsOf: async (job) => job.words ?? {},
    knownLogs: (job) => (job.isUninspected ? null : (job.logs ?? [])),
  };
}
