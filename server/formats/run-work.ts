/** What a run's chunks do: its `command`, a batch `script` of the user's, or the `lines` of a list. */
import { basename, extname, resolve } from 'node:path';
import type { PlainAxis } from '../model/run/axes';
import type { Directives } from '../model/run/directives';
import { listCommand } from '../model/run/run';
import { expandHome } from '../system/paths';
import { parseCommandList } from './command-list';
import { type Field, singleLine } from './yaml-field';

export const smallest = '\n  name: hello\n  command: echo "chunk $CHUNK_INDEX"';

const workKeys = ['command', 'script', 'lines'] as const;
type WorkKeys = Partial<Record<(typeof workKeys)[number] | 'args', Field>>;

interface Whereabouts {
  /** Null for this machine. */
  cluster: string | null;
  path: string;
}

/** `north:sim/job.sbatch`, or a path that begins at `folder`. */
export function whereaboutsOf(typed: string, folder: string): Whereabouts {
  const [, cluster, path] = /^([^/:]+):(.+)$/s.exec(typed) ?? [];
  return cluster && path ? { cluster, path } : { cluster: null, path: resolve(folder, expandHome(typed)) };
}

export interface WorkSource {
  key: 'script' | 'lines';
  field: Field;
  /** Null where the run file holds the text itself. */
  at: Whereabouts | null;
}

/** Null for a `command`. */
export function workSourceOf(root: Field, keys: WorkKeys, folder: string): WorkSource | null {
  const [key, second] = workKeys.filter((one) => keys[one]);
  const field = (key && keys[key]) ?? root.fail(`"command" is missing, or "script" or "lines". Example:${smallest}`);
  if (second) keys[second]?.fail(`give only one of "command", "script" and "lines".`);
  if (key !== 'script') keys.args?.fail('they are the arguments of "script", and there is no script.');
  if (key !== 'script' && key !== 'lines') return null;
  const example = `${key}: north:sim/${key === 'script' ? 'job.sbatch' : 'commands.txt'}`;
  const text = field.text(example);
  if (text.includes('\n')) return { key, field, at: null };
  return { key, field, at: whereaboutsOf(field.matching(singleLine, 'is not a path', example), folder) };
}

/** The file of `script` or `lines`, as it was read. */
export interface WorkFile {
  /** As messages call it. */
  name: string;
  text: string;
  /** Of a file on the cluster. */
  folder: string | null;
  script: ScriptReading | null;
}

export interface ScriptReading {
  /** The label of the scheduler whose rules it was read by. */
  dialect: string;
  prefix: string;
  /** The scheduler that runs it, where that is another. */
  runsOn: { label: string; isThisMachine: boolean } | null;
  directives: Directives;
  defaultName: string;
  taskVariable: string;
}

export const stemOf = (path: string) => basename(path, extname(path)).replace(/.*:/, '');

export function listedWork({ name, text }: WorkFile) {
  const { commands, warnings } = parseCommandList(text, name);
  const axis: PlainAxis = { kind: 'values', name: 'line', values: commands };
  return { command: listCommand, axis, warnings };
}
