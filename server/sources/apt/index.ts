/** APT's tasks on Grid Engine. */
import { readFiles } from '../../hosts/read-files';
import { badInput } from '../../model/errors';
import { isInQueue, type KnownJob } from '../../model/cluster/known-job';
import { totalChunks } from '../../model/run/axes';
import { quote } from '../../model/text';
import { mebibyte } from '../../model/units';
import type { SourceKind } from '../source';
import { actOnChunks } from '../tool-jobs';
import { adoptTask, namesakes, observe, type Task, taskSchema, writesInto } from './observe';

/** The hard limit keeps its lead, which is room for the MATLAB runtime. */
function withMemory(script: string, bytes: number): string {
  const more = Math.ceil(bytes / mebibyte) - Number(/(?:mem_req|h_vmem)=(\d+)m/.exec(script)?.[1] ?? 0);
  return script.replace(/(?<=^#\$ -l (?:mem_req|h_vmem)=)\d+(?=m)/gm, (megabytes) => String(Number(megabytes) + more));
}

export const apt: SourceKind<Task> = {
  name: 'apt',
  recognise: { tool: 'APT', marker: 'scripts/params.mat' },
  originSchema: taskSchema,
  readsFiles: true,
  adopt: adoptTask,
  observe,
  reusedLogs: (log) => [log],

  async act({ folder, origin: task, spec }, context, action, chunks, request) {
    const { host, jobs } = context;
    if (task.isLocal) throw badInput('APT ran this task as local processes. Kill or resume it from MATLAB.');
    const inFolder = (script: string) => host.must(`cd ${quote(folder)} || exit\n${script}`);
    const candidates = namesakes(jobs, task);
    const live: [number, KnownJob][] = [];
    const idle = new Map<number, string>();
    for (const chunk of chunks.keys()) {
      const path = `${folder}/scripts/submit${chunk}.pbs`;
      const script = (await readFiles(host, [path], mebibyte)).get(path)?.toString() ?? '';
      const before = live.length;
      for (const job of candidates.get(chunk) ?? [])
        if (isInQueue(job) && writesInto(await jobs.logsOf(job), script)) live.push([chunk, job]);
      if (live.length === before && script) idle.set(chunk, script);
    }
    if (action === 'kill') {
      const { stdout } = await inFolder("ls res | grep -c '^res[0-9]*\\.mat$'; true");
      // As APT's own kill does, which also ends a MATLAB that is still submitting or waiting.
      if (chunks.size + Number(stdout.toString()) >= totalChunks(spec.axes))
        await inFolder('printf 2 >scripts/state && printf 2 >scripts/stop');
    }
    if (action === 'resume' && idle.size > 0) {
      if (!writesInto([`${folder}/logs`], [...idle.values()][0] ?? ''))
        throw badInput('This task has been moved or copied, and its job scripts would write to where it was.');
      await inFolder('printf 1 >scripts/stop && printf 1 >scripts/state');
    }
    const result = await actOnChunks(jobs, action, live);
    if (action !== 'resume') return result;
    for (const [chunk, script] of idle) {
      // The next worker reads the file that is set aside, and computes only the instances that failed.
      await inFolder(
        `{ [ ! -e res/res${chunk}.mat ] || mv res/res${chunk}.mat res/res${chunk}_err.mat; } && rm -f scripts/launched${chunk} scripts/started${chunk}`,
      );
      const changed = request.memoryBytes ? withMemory(script, request.memoryBytes) : script;
      if (changed !== script) await inFolder(`printf %s ${quote(changed)} >scripts/submit${chunk}.pbs`);
      await context.submit(changed, { ...request, memoryBytes: null });
    }
    return { ...result, reached: [...result.reached, ...idle.keys()] };
  },
};
