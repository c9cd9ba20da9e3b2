/** A batch script or a list of commands is started through the run file that does the same. */
import { Document, visit } from 'yaml';
import type { OwnWorkOptions } from '../model/api/requests';
import type { ScriptArray } from '../model/run/script';

export const isYaml = (file: string) => /\.ya?ml$/i.test(file);

const directive = /^#(?:(?:SBATCH|BSUB|PBS)[ \t]|\$[ \t]*-)/m;

/** A run file may begin with any comment, and a script may write YAML in a here-document. */
export function isBatchScript(text: string, file: string | null): boolean {
  const hasKeys = /^(?:command|script|lines):/m.test(text) && !/^(?!\w+:)[^\s#].*<</m.test(text);
  if (hasKeys || isYaml(file ?? '')) return false;
  return /^\s*#!/.test(text) || directive.test(text) || /\.(?:sh|sbatch|slurm|pbs|sge|lsf)$/.test(file ?? '');
}

/** As a range, where it is one. */
function taskAxis({ tasks, step }: ScriptArray) {
  const [from = 1] = tasks;
  const isRange = tasks.every((task, i) => task === from + i * step);
  return isRange ? { from, to: tasks.at(-1), step: step > 1 ? step : undefined } : tasks;
}

type Options = Omit<OwnWorkOptions, 'array'> & { array?: ScriptArray };

export function equalRunFile(work: { script: string } | { lines: string }, cluster: string, options: Options) {
  const { name, args, array, directory, memory, time, cores, queue, groupBy } = options;
  const resources = { cores, memory, time, queue };
  const document = new Document({
    name,
    cluster,
    ...work,
    args: args?.length ? args : undefined,
    directory,
    axes: array && { task: taskAxis(array) },
    groupBy,
    maxRunning: options.maxRunning ?? array?.throttle ?? undefined,
    resources: Object.values(resources).some((value) => value !== undefined) ? resources : undefined,
  });
  visit(document, {
    Collection(_, node) {
      node.flow = node !== document.contents;
    },
  });
  return document.toString({ lineWidth: 0, flowCollectionPadding: false, blockQuote: 'literal' });
}
