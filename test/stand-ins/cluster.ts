// The part that the stand-ins for LSF and PBS share: a queue whose jobs really run, under their limits.
import { mkdirSync, readFileSync, statSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { noResources } from '../../server/model/run/run';
import { quote } from '../../server/model/text';
import { local } from '../../server/schedulers/local';
import { Client } from '../../server/schedulers/local/client';

export class Refusal extends Error {
  constructor(
    public code,
    message,
  ) {
    super(message);
  }
}

export async function openCluster(folder) {
  const [slots, localQueue] = [16, join(folder, 'queue')];
  const runner = await local.open(null, { slots }, { localQueue });
  const read = new Map();
  function notes(name) {
    if (!read.has(name)) read.set(name, JSON.parse(readFileSync(join(folder, name, 'job.json'), 'utf8')));
    return read.get(name);
  }

  /** `task` is the runner's number, from 1, and `index` the one that the user asked for. */
  async function jobs() {
    const all = [...(await runner.list()), ...(await runner.finished({ endedAfter: 0 }))];
    const latest = [...new Map(all.map((job) => [`${job.id} ${job.task}`, job])).values()];
    const live = new Set(latest.filter(({ ending }) => !ending).map(({ id }) => id));
    return latest
      .sort((a, b) => a.id - b.id || a.task - b.task)
      .map((job) => {
        const about = notes(job.name);
        const waits = about.awaited.some((id) => live.has(id));
        const isEarly = job.state === 'queued' && about.notBefore > Date.now();
        return {
          ...job,
          ...about,
          waits,
          isEarly,
          isArray: about.indexes !== null,
          index: about.indexes?.[job.task - 1],
        };
      });
  }

  return {
    runner,
    jobs,

    /**
     * `variables`, `start`, `output` and `errors` are bash, in which $id and $index are set. `about` comes back with each
     * listing. A job waits until those in `awaited` have ended, in whatever way, and until the time `begin`. For a test
     * that cannot wait for LSF's whole minutes, STAND_IN_SPEED makes that time come so many times sooner.
     */
    async submit({
      script,
      args = [],
      indexes = null,
      throttle = null,
      isHeld = false,
      awaited = [],
      begin = null,
      memoryBytes = null,
      timeSeconds = null,
      environment,
      variables,
      start,
      output,
      errors,
      about,
    }) {
      const name = `job${process.pid}-${Date.now()}`;
      const spool = join(folder, name);
      mkdirSync(spool);
      writeFileSync(join(spool, 'script'), script, { mode: 0o755 });
      const cwd = process.cwd();
      const notBefore =
        begin === null ? 0 : Math.round(Date.now() + (begin - Date.now()) / (process.env.STAND_IN_SPEED ?? 1));
      writeFileSync(
        join(spool, 'job.json'),
        JSON.stringify({ ...about, cwd, indexes, throttle, awaited, notBefore, timeSeconds }),
      );
      const passedOn = Object.entries(environment).filter(([key]) => /^[A-Za-z_]\w*$/.test(key));
      const lines = [
        `indexes=(0 ${(indexes ?? [0]).join(' ')})`,
        'id=$LOCAL_JOB_ID index=${indexes[LOCAL_TASK_ID]} spool=$PWD',
        ...passedOn.map(([key, value]) => `export ${key}=${quote(value)}`),
        `export ${variables}`,
        `cd ${start} || exit`,
        `exec ${script.startsWith('#!') ? '' : 'bash'} "$spool/script" ${args.map(quote).join(' ')} ${output} 2${errors}`,
      ];
      writeFileSync(join(spool, 'job.sh'), lines.join('\n'));
      const resources = { ...noResources, memoryBytes, timeSeconds };
      const size = indexes?.length ?? 1;
      const deferral = notBefore || awaited.length > 0 ? { notBefore, awaited: awaited.map(Number) } : undefined;
      const client = new Client(localQueue, slots);
      return client.queue.transaction(() => {
        const id = String(client.submit(spool, { name, size, throttle, resources }, deferral));
        if (isHeld) client.control('hold', [{ id, task: null }]);
        return id;
      });
    },
  };
}

/** The options at the head of `words`, as [flag, value] pairs, and the words after them. `switches` take no value. */
export function splitOptions(words, switches) {
  const pairs = [];
  let at = 0;
  while (/^-./.test(words[at] ?? '') && words[at] !== '--') {
    const flag = words[at++];
    pairs.push([flag, switches.includes(flag) ? true : words[at++]]);
  }
  return { pairs, rest: words.slice(at) };
}

/** The options in a script's directives. */
export function directivesOf(script, prefix, switches) {
  return script
    .split('\n')
    .filter((line) => line.startsWith(`${prefix} `))
    .flatMap((line) => {
      const words = line.slice(prefix.length).match(/(?:"[^"]*"|'[^']*'|\S)+/g) ?? [];
      const bare = words.map((word) => word.replace(/"([^"]*)"|'([^']*)'/g, '$1$2'));
      return splitOptions(bare, switches).pairs;
    });
}

/** `2,5-9:2` */
export function indexesIn(list) {
  return list.split(',').flatMap((part) => {
    const [from, to = from, step = 1] = part.split(/[-:]/).map(Number);
    return Array.from({ length: Math.floor((to - from) / step) + 1 }, (_, i) => from + i * step);
  });
}

export const isFolder = (path) => statSync(path, { throwIfNoEntry: false })?.isDirectory() ?? false;

/** `Fri Dec 25 10:31:38 2026`, in the zone that TZ names. */
export function longTime(time) {
  const [weekday, month, day, year, clock] = new Date(time).toString().split(' ');
  return `${weekday} ${month} ${day.replace(/^0/, ' ')} ${clock} ${year}`;
}
