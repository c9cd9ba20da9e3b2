import { createHash } from 'node:crypto';
import { existsSync, readdirSync, readFileSync, statSync } from 'node:fs';
import { basename, dirname, isAbsolute, join, relative, resolve } from 'node:path';
import type { ClusterConfig } from '../model/cluster/config';
import { badInput, messageOf } from '../model/errors';
import type { RunSpec, Upload } from '../model/run/run';
import { nearest, printable, shortened } from '../model/text';
import { mebibyte } from '../model/units';
import { expandHome } from '../system/paths';
import { readResources, readRetry } from './resources';
import { readMetrics } from './log-metrics';
import { type Brought, patternsIn, readAxes } from './run-axes';
import { readOutputs } from './run-outputs';
import { scriptSpec, taskAxis } from './run-script';
import { listedWork, smallest, stemOf, type WorkFile, workSourceOf } from './run-work';
import { runWarnings } from './run-warnings';
import { type Field, parseYaml, readText, singleLine } from './yaml-field';

const runKeys = [
  'name',
  'cluster',
  'upload',
  'directory',
  'setup',
  'command',
  'script',
  'args',
  'lines',
  'axes',
  'combine',
  'table',
  'comment',
  'groupBy',
  'jobs',
  'maxRunning',
  'resources',
  'env',
  'retry',
  'outputs',
  'fetch',
  'metrics',
] as const;

/** The one name in a run's folder that is not the user's. */
export const ownFolder = '_chunkwatch';

export function clusterNamed(clusters: readonly ClusterConfig[], name: string): ClusterConfig {
  const names = clusters.map((cluster) => cluster.name);
  const guess = nearest(name, names);
  const cluster = clusters.find((one) => one.name === name);
  if (cluster) return cluster;
  throw badInput(
    `there is no cluster "${name}".${guess ? ` Did you mean "${guess}"?` : ''} The clusters are: ${names.join(', ')}. ` +
      `Add others in config.yaml. Example: clusters: {${name}: {ssh: me@login.example.org}}`,
  );
}

/** A large file goes by its size and time, which is quick. */
function digestOf(path: string): string {
  const hash = createHash('sha256');
  const inside = statSync(path).isDirectory() ? readdirSync(path, { recursive: true, encoding: 'utf8' }).sort() : [''];
  for (const name of inside) {
    const stats = statSync(join(path, name), { throwIfNoEntry: false });
    if (!stats?.isFile()) continue;
    hash
      .update(`${name}\0${stats.mode}\0`)
      .update(stats.size < mebibyte ? readFileSync(join(path, name)) : `${stats.size} ${stats.mtimeMs}`);
  }
  return hash.digest('base64url').slice(0, 16);
}

function readUploads(field: Field | undefined, folder: string): Upload[] {
  const example = 'upload: [model.R, data/]';
  const uploads: Upload[] = [];
  for (const item of field?.list() ?? []) {
    const from = resolve(folder, expandHome(item.matching(singleLine, 'is not a path', example)));
    if (!existsSync(from))
      item.fail(`${from} does not exist. Paths start at the run file's folder. Example: ${example}`);
    const inside = relative(folder, from);
    const to = inside.split('/')[0] === '..' || isAbsolute(inside) ? basename(from) : inside;
    if (to.split('/')[0] === ownFolder) item.fail(`${ownFolder} is chunkwatch's own folder. Rename the upload.`);
    if (uploads.some((other) => other.to === to && other.from !== from)) {
      item.fail(`two uploads would both be named ${to}. Rename one of them.`);
    }
    try {
      uploads.push({ from, to, digest: digestOf(from) });
    } catch (error) {
      item.fail(`it cannot be read: ${messageOf(error)}`);
    }
  }
  return uploads;
}

function readEnv(field: Field | undefined): RunSpec['env'] {
  const example = 'env: {OMP_NUM_THREADS: 4}';
  return (field?.entries(example) ?? []).map(([name, value]) => {
    if (!/^[A-Za-z_]\w*$/.test(name))
      value.fail(`a variable's name has letters, digits and _ only. Example: ${example}`);
    if (name.startsWith('CHUNK_'))
      value.fail('chunkwatch sets the CHUNK_ variables; use an axis. Example: axes: {model: ecearth}');
    return [name, value.isEmpty ? '' : value.text(example)];
  });
}

/** A run file as it was given. */
export interface RunFile {
  /** Null for one that was typed in the page. */
  file: string | null;
  /** Where its uploads and table lie. */
  folder: string;
  text: string;
}

export const loadRunFile = (file: string): RunFile => ({ file, folder: dirname(file), text: readText(file) });

function outline({ file, folder, text }: RunFile, clusters: readonly ClusterConfig[], chosen: string | undefined) {
  const fileName = file ?? 'run file';
  const root = parseYaml(text, fileName);
  const keys = root.keys(runKeys, smallest);
  if (!keys.name && !keys.script && !keys.lines) root.fail(`"name" is missing. Example:${smallest}`);
  const source = workSourceOf(root, keys, folder);
  const named = (name: string) => clusterNamed(clusters, name);
  const holder = source?.at?.cluster ?? null;
  const home = source && holder !== null ? source.field.parsed(() => named(holder), '') : null;
  const listed = chosen ? [named(chosen)] : keys.cluster?.list().map((item) => item.parsed(named, 'cluster: north'));
  const [first = home ?? named('local'), ...others] = listed ?? [];
  const patterns = patternsIn(keys.axes);
  if (others.length > 0 && (home || keys.script || patterns.length > 0))
    keys.cluster?.fail('a run with a script, or with files on a cluster, needs one cluster. Example: cluster: north');
  if (home && home !== first) source?.field.fail(`it lies on ${home.name}, so it cannot run on ${first.name}.`);
  const directory = keys.directory?.matching(singleLine, 'is not a path', 'directory: ~/analysis') ?? null;
  return { fileName, keys, first, others, source, patterns, directory };
}

/** What must be read, here or on the cluster, before the run file can be. */
export function needsOf(runFile: RunFile, clusters: readonly ClusterConfig[], chosen?: string) {
  const { first: cluster, source, patterns, directory } = outline(runFile, clusters, chosen);
  return { cluster, source, patterns, directory };
}

/** Of its script or list, if it names one. */
export function workPathOf({ file, folder, text }: RunFile): string | null {
  const root = parseYaml(text, file ?? 'run file');
  return workSourceOf(root, root.keys(runKeys, smallest), folder)?.at?.path ?? null;
}

export interface Gathered {
  work: WorkFile | null;
  matches: Brought['matches'];
}

/** The spec for each cluster that the file allows. `chosen` is a cluster given on the command line, which wins. */
export function readRunFile(
  runFile: RunFile,
  clusters: readonly ClusterConfig[],
  chosen?: string,
  { work, matches }: Gathered = { work: null, matches: new Map() },
) {
  const { folder, text } = runFile;
  const { fileName, keys, first, others, source, directory } = outline(runFile, clusters, chosen);
  const script = work?.script ? { ...work, script: work.script } : null;
  const list = work && !script ? listedWork(work) : null;
  const array = script?.script.directives.array;
  const ownAxis = list?.axis ?? (array && taskAxis(array.tasks));
  const own = source && ownAxis ? { axis: ownAxis, field: source.field, mayBeOverruled: !list } : null;
  const { axes, warnings } = readAxes(keys, folder, { matches, own });
  if (keys.groupBy) keys.jobs?.fail('give either groupBy or jobs. Example: groupBy: 10');
  const common = {
    name:
      keys.name?.matching(/^[^\p{Cc}]{1,200}$/u, 'is not one line of up to 200 characters', 'name: tos-anomaly') ??
      shortened(printable(script?.script.directives.name ?? stemOf(work?.name ?? '')), 200),
    upload: readUploads(keys.upload, folder),
    directory: directory ?? work?.folder ?? null,
    setup: keys.setup?.text('setup: module load R') ?? '',
    command: keys.command?.matching(/\S/, 'is empty', 'command: Rscript model.R') ?? list?.command ?? work?.text ?? '',
    axes,
    maxRunning: keys.maxRunning?.count('maxRunning: 64', 1_000_000) ?? array?.throttle ?? null,
    grouping: keys.jobs
      ? { jobs: keys.jobs.count('jobs: 50', 1_000_000) }
      : keys.groupBy
        ? { groupBy: keys.groupBy.count('groupBy: 10', 1_000_000) }
        : null,
    retry: readRetry(keys.retry),
    fetch: keys.fetch?.oneOf(['live', 'later']) ?? 'live',
    metrics: readMetrics(keys.metrics),
    env: readEnv(keys.env),
    outputs: readOutputs(keys.outputs, axes),
  };
  const on = (cluster: ClusterConfig): { cluster: ClusterConfig; spec: RunSpec } => {
    const spec: RunSpec = {
      ...common,
      ...(script
        ? scriptSpec(script, keys, axes, cluster.resources)
        : readResources(keys.resources, cluster.resources, axes)),
    };
    const doubts = runWarnings({ name: fileName, text, keys }, spec, cluster);
    const all = [...(spec.warnings ?? list?.warnings ?? []), ...warnings, ...doubts];
    return { cluster, spec: { ...spec, warnings: all } };
  };
  return [on(first), ...others.map(on)] as const;
}
