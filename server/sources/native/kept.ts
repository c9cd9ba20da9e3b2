/** The outputs that stay on the cluster, at their `keep` paths. */
import { readFile } from 'node:fs/promises';
import { mustInFolder } from '../../hosts/absence';
import type { Host } from '../../hosts/host';
import { filledIn } from '../../model/run/axes';
import type { Presence } from '../../model/run/collection';
import type { Run } from '../../model/run/run';
import { quote, quotePath } from '../../model/text';
import { packageFile } from '../../system/paths';
import { attemptName, enter } from './layout';
import type { AttemptKey, Leftover } from './run-folder';

const slowMs = 3_600_000;

export const keepScript = () => readFile(packageFile('dist', 'keep.sh'), 'utf8');

export const keptOutputs = ({ spec }: Pick<Run, 'spec'>) =>
  spec.outputs.flatMap(({ name, file, keep }) =>
    keep === null ? [] : { name, file, template: keep, pathOf: (chunk: number) => filledIn(keep, spec.axes, chunk) },
  );

/** Moves what these attempts left. A file that cannot be moved stays, and `findLeftovers` then shows it. */
export async function moveKept(host: Host, run: Run, attempts: readonly Omit<AttemptKey, 'task'>[]): Promise<void> {
  const moves = attempts.flatMap((attempt) =>
    keptOutputs(run).map(
      ({ file, pathOf }) =>
        `move ${quote(`out/${attemptName(attempt)}/${file}`)} ${quote(pathOf(attempt.chunk))} logs/${attemptName(attempt)}.log`,
    ),
  );
  if (moves.length === 0) return;
  const script = [
    await keepScript(),
    'move() { [ ! -e "$1" ] || keep "$1" "$2" </dev/null 2>>"$3"; }',
    ...moves,
    'true',
  ];
  await mustInFolder(host, `${enter(run.folder)}\nbash`, { input: Buffer.from(script.join('\n')), timeoutMs: slowMs });
}

/** The `keep` files that still lie among the outputs of any attempt. */
export async function findLeftovers(host: Host, run: Run): Promise<Leftover[]> {
  const outputs = keptOutputs(run);
  if (outputs.length === 0) return [];
  const tests = outputs.map(({ file }, i) => `[ ! -e "$attempt"/${quote(file)} ] || echo "${i} \${attempt##*/}"`);
  const { stdout } = await mustInFolder(
    host,
    `${enter(run.folder)}\nfor attempt in out/*/*; do\n${tests.join('\n')}\ndone`,
    {
      timeoutMs: slowMs,
    },
  );
  return [...stdout.toString().matchAll(/^(\d+) (\d+)\.(\d+)$/gm)].map(([, output, chunk, array]) => ({
    chunk: Number(chunk),
    array: Number(array),
    target: outputs[Number(output)]?.pathOf(Number(chunk)) ?? '',
  }));
}

/** Of files at these paths, the real paths of those that lie in this folder, or are links into it. */
export async function findWithin(host: Host, folder: string, paths: readonly string[]): Promise<string[]> {
  if (paths.length === 0) return [];
  // Links are followed by hand, since older Macs lack `readlink -f`.
  const script = `cd -P ${quote(folder)} 2>/dev/null || exit 0
    top=$PWD
    while IFS= read -r -d '' path; do
      case $path in '~/'*) path=$HOME/\${path#??} ;; /*) ;; *) path=$top/$path ;; esac
      [ -e "$path" ] || continue
      while [ -L "$path" ] && [ ! -d "$path" ]; do
        target=$(readlink "$path") || exit
        case $target in /*) path=$target ;; *) path=\${path%/*}/$target ;; esac
      done
      if [ -d "$path" ]; then cd -P "$path" && path=$PWD; else cd -P "\${path%/*}/" && path=$PWD/\${path##*/}; fi || exit
      case $path in "$top"/*) printf '%s\\n' "$path" ;; esac
    done`;
  const input = Buffer.from(paths.map((path) => `${path}\0`).join(''));
  return (await host.must(script, { input, timeoutMs: slowMs })).stdout.toString().split('\n').filter(Boolean);
}

/** For each output of a merge: whether its path still has the file that the merge put there. */
export async function presenceOfMerged(host: Host, run: Run): Promise<Presence[]> {
  const script = [
    await keepScript(),
    'presence() { if is_own "$1" "$2"; then echo there; elif [ -e "$1" ]; then echo changed; else echo gone; fi 2>/dev/null; }',
    ...keptOutputs(run).map(({ template }, i) => `presence ${quotePath(template)} kept/0/1.${i}`),
  ];
  const { stdout } = await mustInFolder(host, `${enter(run.folder)}\nbash`, { input: Buffer.from(script.join('\n')) });
  const words = stdout.toString().split('\n');
  return keptOutputs(run).map((_, i) => (words[i] === 'there' || words[i] === 'gone' ? words[i] : 'changed'));
}

/** The size of each file; null where there is none. */
export async function sizesOf(host: Host, paths: readonly string[]): Promise<(number | null)[]> {
  const lines = paths.map((path) => `size ${quotePath(path)}`);
  const script = ['size() { if [ -d "$1" ]; then echo 0; else wc -c 2>/dev/null <"$1" || echo none; fi; }', ...lines];
  const answers = (await host.must('bash', { input: Buffer.from(script.join('\n')) })).stdout.toString().split('\n');
  return paths.map((_, i) => (/\d/.test(answers[i] ?? '') ? Number(answers[i]) : null));
}
