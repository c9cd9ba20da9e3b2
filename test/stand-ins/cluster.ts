// The part that the stand-ins for LSF and PBS share: a queue whose jobs really run, under their limits.
import { mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { noResources } from '../../server/model/run/run';
import { local } from '../../server/schedulers/local';

export class Refusal extends Error {
  constructor(
    public code,
    message,
  ) {
    super(message);
  }
}

export async function openCluster(folder) {
  const runner = await local.open(null, { slots: 16 }, { localQueue: join(folder, 'queue') });
  const notes = (name) => JSON.parse(readFileSync(join(folder, name, 'job.json'), 'utf8'));
  return {
    runner,

    /** `variables` and `output` are bash, in which $id and $task are set. `about` comes back with each listing. */
    async submit({
      script,
      size = 1,
      throttle = null,
      memoryBytes = null,
      timeSeconds = null,
      variables,
      output,
      about,
    }) {
      const name = `job${process.pid}-${Date.now()}`;
      const spool = join(folder, name);
      mkdirSync(spool);
      writeFileSync(join(spool, 'script'), script);
      writeFileSync(join(spool, 'job.json'), JSON.stringify({ ...about, cwd: process.cwd() }));
      writeFileSync(join(spool, 'cwd'), process.cwd());
      writeFileSync(
        join(spool, 'job.sh'),
        `id=$LOCAL_JOB_ID task=$LOCAL_TASK_ID spool=$PWD; cd "$(cat cwd)"; export ${variables}; exec bash "$spool/script" >>${output} 2>&1`,
      );
      const resources = { ...noResources, memoryBytes, timeSeconds };
      return (await runner.submit(spool, { name, size, throttle, resources })).jobId;
    },

    async jobs() {
      const jobs = new Map(
        [...(await runner.list()), ...(await runner.finished({ endedAfter: 0 }))].map((job) => [
          `${job.id} ${job.task}`,
          job,
        ]),
      );
      return [...jobs.values()]
        .sort((a, b) => a.id - b.id || a.task - b.task)
        .map((job) => ({ ...job, ...notes(job.name) }));
    },
  };
}

/** The options in a script's directives and then on the command line, as [flag, value] pairs. */
export function optionsOf(script, prefix, args) {
  const lines = script.split('\n').filter((line) => line.startsWith(`${prefix} `));
  const words = lines
    .flatMap((line) => line.slice(prefix.length).match(/"[^"]*"|\S+/g))
    .map((word) => word.replaceAll('"', ''));
  return [...words, ...args].flatMap((word, i, all) => (word.startsWith('-') ? [[word, all[i + 1]]] : []));
}

/** `Fri Dec 25 10:31:38 2026`, in the zone that TZ names. */
export function longTime(time) {
  const [weekday, month, day, year, clock] = new Date(time).toString().split(' ');
  return `${weekday} ${month} ${day.replace(/^0/, ' ')} ${clock} ${year}`;
}
