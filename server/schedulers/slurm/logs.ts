/** Slurm's "filename pattern", from sbatch(1) and slurmd's fname.c of 20.11 to 26.05. */
import type { Job } from '../../model/cluster/job';
import { literally } from '../../model/cluster/log-paths';
import type { LogPlace } from '../../model/cluster/origin';

export interface Site {
  user: string;
  /** As in 22.05. */
  release: number;
  /** The host names of the nodes that have another name in Slurm. */
  hosts: ReadonlyMap<string, string>;
  /** It has GPUs, and does not count them among a job's resources. */
  hidesGpus?: boolean;
}

/** What a job that is no array has for its task. */
const noTask = 4_294_967_294;

type Named = Pick<Job, 'id' | 'task' | 'name'>;

function patternOf(typed: string, { id, task, name }: Named, { user, release }: Site): string | null {
  if (typed.includes('\\')) return literally(typed.replace(/\\(\\?)/g, '$1'));
  const isArray = task !== null;
  const unknown: string[] = [];
  const pattern = literally(typed).replace(/%(\d*)(.)/gs, (all, digits: string, letter: string) => {
    const width = Math.min(10, Number(digits));
    const number = (value: string | number) => String(value).padStart(width, '0');
    const open = (word: string) => (width > 0 ? `{${word}:${width}}` : `{${word}}`);
    const own = isArray ? open('rawId') : number(id);
    const meanings: Record<string, string | false | undefined> = {
      '%': '%',
      A: number(id),
      a: isArray ? open('task') : number(noTask),
      b: release >= 24.11 && (isArray ? open('lastDigit') : number(noTask % 10)),
      J: own,
      j: own,
      N: '{shortHost}',
      n: number(0),
      r: release >= 25.11 && open('restarts'),
      s: 'batch',
      t: number(0),
      u: literally(user),
      x: literally(name),
    };
    const meaning = meanings[letter];
    // No listing gives the SLUID, and releases differ on the digits before a letter that they do not know.
    if (!meaning && (digits || (letter === 'S' && release >= 25.11))) unknown.push(all);
    return meaning || all;
  });
  return unknown.length > 0 ? null : pattern;
}

const defaultOutput = ({ task }: Named) => (task === null ? 'slurm-%j.out' : 'slurm-%A_%a.out');

/** From the paths as they were typed; null where none was. */
export function logsOf(
  typed: { output: string | null; error: string | null; folder: string },
  job: Named,
  site: Site,
): LogPlace[] {
  const paths = [typed.output ?? defaultOutput(job), typed.error].flatMap((path) => {
    if (path === null || path === '/dev/null' || /^none$/i.test(path)) return [];
    return patternOf(path.startsWith('/') ? path : `${typed.folder}/${path.replace(/^\.\//, '')}`, job, site) ?? [];
  });
  return [...new Set(paths)].map((path) => ({ path }));
}

/** The host of the first node in `node[03-07,9],gpu1`, where that is not the list itself. */
export function firstHost(nodes: string, { hosts }: Site): string | undefined {
  const first = nodes.replace(/\[(\d+)[^\]]*\]/g, '$1').replace(/,.*/, '');
  const host = hosts.get(first) ?? first;
  return host === nodes ? undefined : host;
}
