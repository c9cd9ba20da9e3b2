/** Submits a job script that another tool wrote. The copy that is sent lies in chunkwatch's own work folder. */
import { randomUUID } from 'node:crypto';
import type { Host } from '../hosts/host';
import { upload } from '../hosts/upload';
import type { Request } from '../model/run/resources';
import { noResources } from '../model/run/run';
import { quotePath } from '../model/text';
import type { Scheduler } from './scheduler';

/** `#PBS -l walltime`, `#BSUB -W`. */
const optionOf = (line: string) => /^#\S+ +(?:-l +\w+|--[\w-]+|-\w+)/.exec(line)?.[0].replace(/ +/g, ' ');

/** The new directives replace those of the same option, and come last, where they also win over a synonym. */
export function withDirectives(script: string, directives: readonly string[]): string {
  const lines = script.split('\n');
  const end = Math.max(
    0,
    lines.findIndex((line) => !/^\s*(?:#|$)/.test(line)),
  );
  const options = new Set(directives.map(optionOf));
  const head = lines.slice(0, end).filter((line) => !(optionOf(line) && options.has(optionOf(line))));
  return [...head, ...directives, ...lines.slice(end)].join('\n');
}

export async function resubmit(
  host: Host,
  scheduler: Scheduler,
  workdir: string,
  script: string,
  request: Request,
): Promise<string> {
  const root = quotePath(`${workdir}/resubmitted`);
  const folder = `${(await host.must(`mkdir -p ${root} && cd ${root} && pwd`)).stdout.toString().trimEnd()}/${randomUUID()}`;
  const asking = (resources: typeof noResources) => ({ name: 'again', size: 1, throttle: null, resources });
  const usual = scheduler.scriptParts(asking(noResources), folder).resources;
  const changed = scheduler
    .scriptParts(asking({ ...noResources, ...request }), folder)
    .resources.filter((line) => !usual.includes(line));
  await upload(host, folder, [{ to: 'job.sh', text: withDirectives(script, changed) }]);
  const reply = await scheduler.submit(folder, asking(noResources));
  if (reply.kind !== 'accepted') throw new Error(reply.message);
  return reply.jobId;
}
