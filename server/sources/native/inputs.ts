/** The files that tell the chunks of a later step what their inputs are. read-inputs.sh takes each chunk's from them. */
import { groupBy, sum } from '../../model/lists';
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

/** A line of one of an array's input files. */
interface Piece {
  file: string;
  text: string;
  /** The input that it tells of. */
  of: { group: InputGroup; chunk: number; output: string } | null;
}

function linesOf(group: InputGroup, id: number, file: string, columns: readonly string[]): Piece[] {
  const { run, chunks } = group;
  return run.spec.outputs.flatMap((output) =>
    chunks.map((attempt) => {
      const at = new Map(Object.entries(coordinatesOf(run.spec.axes, attempt.chunk)));
      const values = columns.map((name) => asCell(at.get(name) ?? ''));
      const { bytes = '-' } = attempt.outputs.find(({ name }) => name === output.name) ?? {};
      const fields = [id, bytes, stepNameOf(run.spec), output.name, onOneLine(pathOf(run, attempt, output)), ...values];
      return { file, text: fields.join('\t'), of: { group, chunk: attempt.chunk, output: output.name } };
    }),
  );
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

/** Each file begins a line. */
function linesOfMerge(run: Run, group: InputGroup): Piece[] {
  const order = mergeOrderOf(run, group);
  const inputs = order.outputs.flatMap(({ output, files }) =>
    files.map(({ chunk }) => ({ group, chunk, output: output.name })),
  );
  return JSON.stringify(order)
    .split(/(?=\{"chunk":\d+,"path":)/)
    .map((text, i) => ({ file: 'merge.json', text, of: inputs[i - 1] ?? null }));
}

export function inputFiles(run: Run, { groups, patienceSeconds }: Inputs) {
  const [first = []] = groups.values();
  const columns = [
    ...new Set(first.flatMap((group) => group.run.spec.axes.flatMap(membersOf).map(({ name }) => name))),
  ];
  const headings = columns.map((name) => asCell(['step', 'output', 'path'].includes(name) ? `chunk_${name}` : name));
  const pieces: Piece[][] = [[{ file: 'header', text: ['step', 'output', 'path', ...headings].join('\t'), of: null }]];
  const places = new Map<InputGroup, { file: number; id: number }>();
  let [file, bytes] = [0, Infinity];
  for (const group of new Set([...groups.values()].flat())) {
    if (bytes > fileBytes) [file, bytes] = [file + 1, 0];
    const lines = linesOf(group, places.size, String(file), columns);
    bytes += sum(lines.map(({ text }) => text.length));
    pieces.push(lines);
    places.set(group, { file, id: places.size });
  }
  if (run.spec.step?.isMerge) pieces.push(...first.map((group) => linesOfMerge(run, group)));
  // A step without outputs has no lines, so it names no file.
  const wordsOf = (group: InputGroup) => {
    const place = places.get(group);
    return place && group.run.spec.outputs.length > 0 ? `${place.file}:${place.id}` : [];
  };
  return {
    pieces: pieces.flat(),
    idOf: (group: InputGroup) => places.get(group)?.id ?? 0,
    variablesOf: (chunk: number): [string, string][] => [
      ['CHUNKWATCH_INPUTS', (groups.get(chunk) ?? []).flatMap(wordsOf).join(' ')],
      ['CHUNKWATCH_PATIENCE', String(patienceSeconds)],
    ],
  };
}

export const filesFrom = (pieces: readonly Piece[]) =>
  [...groupBy(pieces, ({ file }) => file)].map(([file, lines]) => ({
    to: `inputs/${file}`,
    text: lines.map(({ text }) => `${text}\n`).join(''),
  }));
