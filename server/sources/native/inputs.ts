/** The files that tell the chunks of a later step what their inputs are. read-inputs.sh takes each chunk's from them. */
import { coordinatesOf, filledIn, membersOf } from '../../model/run/axes';
import type { Output, Run } from '../../model/run/run';
import type { MergeOrder } from '../../model/steps/merge-order';
import { stepNameOf } from '../../model/steps/names';
import { outputsOf } from './layout';
import type { InputGroup, Inputs } from './run-folder';

// Groups share a file up to this size: a thousand tiny files are slow to write, and one large one is slow to search.
const fileBytes = 64 * 1024;

function pathOf({ folder, spec }: Run, attempt: InputGroup['chunks'][number], { file, keep }: Output): string {
  return keep === null ? `${outputsOf(folder, attempt)}/${file}` : filledIn(keep, spec.axes, attempt.chunk);
}

const onOneLine = (text: string) => text.replace(/[\t\n\r]/g, (sign) => JSON.stringify(sign).slice(1, -1));

/** As R and pandas read it. */
const asCell = (text: string) => onOneLine(text.includes('"') ? `"${text.replaceAll('"', '""')}"` : text);

function linesOf({ run, chunks }: InputGroup, id: number, columns: readonly string[]): string {
  const lines = run.spec.outputs.flatMap((output) =>
    chunks.map((attempt) => {
      const at = new Map(Object.entries(coordinatesOf(run.spec.axes, attempt.chunk)));
      const values = columns.map((name) => asCell(at.get(name) ?? ''));
      const { bytes = '-' } = attempt.outputs.find(({ name }) => name === output.name) ?? {};
      return `${[id, bytes, stepNameOf(run.spec), output.name, onOneLine(pathOf(run, attempt, output)), ...values].join('\t')}\n`;
    }),
  );
  return lines.join('');
}

function mergeOrderOf({ id }: Run, { run, chunks }: InputGroup): MergeOrder {
  const outputs = run.spec.outputs.flatMap((output) => {
    if (output.mergeTo === undefined) return [];
    const files = chunks.map((attempt) => {
      const { bytes = null, checksum = null } = attempt.outputs.find(({ name }) => name === output.name) ?? {};
      return { chunk: attempt.chunk, path: pathOf(run, attempt, output), bytes, checksum };
    });
    return { output, target: output.mergeTo, files };
  });
  return { runId: id, axes: run.spec.axes, outputs };
}

export function inputFiles(run: Run, { groups, patienceSeconds }: Inputs) {
  const [first = []] = groups.values();
  const columns = [
    ...new Set(first.flatMap((group) => group.run.spec.axes.flatMap(membersOf).map(({ name }) => name))),
  ];
  const texts = [''];
  const places = new Map<InputGroup, string>();
  for (const group of new Set([...groups.values()].flat())) {
    if ((texts.at(-1)?.length ?? 0) > fileBytes) texts.push('');
    texts[texts.length - 1] += linesOf(group, places.size, columns);
    places.set(group, `${texts.length}:${places.size}`);
  }
  const headings = columns.map((name) => asCell(['step', 'output', 'path'].includes(name) ? `chunk_${name}` : name));
  const orders = run.spec.step?.isMerge ? first.map((group) => JSON.stringify(mergeOrderOf(run, group))) : [];
  return {
    files: [
      { to: 'inputs/header', text: `${['step', 'output', 'path', ...headings].join('\t')}\n` },
      ...texts.map((text, i) => ({ to: `inputs/${i + 1}`, text })),
      ...orders.map((text) => ({ to: 'inputs/merge.json', text })),
    ],
    variablesOf: (chunk: number): [string, string][] => [
      ['CHUNKWATCH_INPUTS', (groups.get(chunk) ?? []).map((group) => places.get(group)).join(' ')],
      ['CHUNKWATCH_PATIENCE', String(patienceSeconds)],
    ],
  };
}
