import { dirname } from 'node:path';
import type { ClusterConfig } from '../model/cluster/config';
import { badInput } from '../model/errors';
import type { Grouping, RunSpec } from '../model/run/run';
import { didYouMean, printable, shortened } from '../model/text';
import { readResources, readRetry } from './resources';
import { readMetrics } from './log-metrics';
import { exposureWarnings, readNotify } from './notify';
import { type AxisSources, patternsIn, readAxes } from './run-axes';
import { type Keys, partsOf } from './run-keys';
import { checkSteps } from './run-links';
import { mergeSpecOf, waitingForMerges } from './run-merges';
import { mergeToIn, readOutputs } from './run-outputs';
import { scriptSpec, taskAxis } from './run-script';
import { listedWork, stemOf, type WorkFile, workSourceOf } from './run-work';
import { placeUploads, readUploads } from './run-uploads';
import { runWarnings } from './run-warnings';
import { readText } from './text-file';
import { type Field, parseYaml, singleLine } from './yaml-field';

export function clusterNamed(clusters: readonly ClusterConfig[], name: string): ClusterConfig {
  const names = clusters.map((cluster) => cluster.name);
  const cluster = clusters.find((one) => one.name === name);
  if (cluster) return cluster;
  throw badInput(
    `there is no cluster "${name}".${didYouMean(name, names)} The clusters are: ${names.join(', ')}. ` +
      `Add others in config.yaml. Example: clusters: {${name}: {ssh: me@login.example.org}}`,
  );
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

/** Each is four processes or more, and sites often allow a user 4,096. */
const mostAtOnce = 1000;

/** With `atOnce` alone, a job has as many chunks as it runs at once. */
function readGrouping({ groupBy, jobs }: Keys, atOnce: number): Grouping {
  if (groupBy) jobs?.fail('give either groupBy or jobs. Example: groupBy: 10');
  if (jobs) return { jobs: jobs.count('jobs: 50', 1_000_000) };
  if (groupBy) return { groupBy: groupBy.count('groupBy: 10', 1_000_000) };
  return atOnce > 1 ? { groupBy: atOnce } : null;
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
  const { top, parts: plain } = partsOf(parseYaml(text, fileName));
  const parts = plain.map((part) => ({
    ...part,
    source: workSourceOf(part.field, part.keys, folder),
    patterns: patternsIn(part.keys.axes),
    directory: part.keys.directory?.matching(singleLine, 'is not a path', 'directory: ~/analysis') ?? null,
  }));
  const named = (name: string) => clusterNamed(clusters, name);
  const homes = parts.flatMap(({ source }) => {
    const holder = source?.at?.cluster;
    return source && holder ? { field: source.field, cluster: source.field.parsed(() => named(holder), '') } : [];
  });
  const listed = chosen ? [named(chosen)] : top.cluster?.list().map((item) => item.parsed(named, 'cluster: north'));
  const [first = homes[0]?.cluster ?? named('local'), ...others] = listed ?? [];
  const mergeTo = parts.map(({ keys }) => mergeToIn(keys.outputs)).find(Boolean);
  const isBound = homes.length > 0 || parts.some(({ keys, patterns }) => keys.script ?? patterns.length > 0);
  if (others.length > 0 && (isBound || mergeTo))
    top.cluster?.fail(
      `a run with ${isBound ? 'a script, or with files on a cluster,' : '"mergeTo"'} needs one cluster. Example: cluster: north`,
    );
  for (const { field, cluster } of homes)
    if (cluster !== first) field.fail(`it lies on ${cluster.name}, so it cannot run on ${first.name}.`);
  return { fileName, first, others, parts, mergeTo };
}

type Outline = ReturnType<typeof outline>;

/** What must be read, here or on the cluster, before the run file can be. */
export function needsOf(runFile: RunFile, clusters: readonly ClusterConfig[], chosen?: string) {
  const { first: cluster, parts, mergeTo } = outline(runFile, clusters, chosen);
  return { cluster, parts, mergeTo };
}

/** Of the scripts and lists that it names. */
export function workPathsOf({ file, folder, text }: RunFile): string[] {
  const { parts } = partsOf(parseYaml(text, file ?? 'run file'));
  return parts.flatMap(({ field, keys }) => workSourceOf(field, keys, folder)?.at?.path ?? []);
}

interface Gathered {
  /** By step. */
  parts: ReadonlyMap<string, { work: WorkFile | null; matches: AxisSources['matches'] }>;
  /** The path of Node on the cluster, for `mergeTo`. */
  node?: string;
}

/** Gives the part's spec on any cluster. */
function readPart(runFile: RunFile, { fileName, parts }: Outline, part: Outline['parts'][number], gathered: Gathered) {
  const { folder, text } = runFile;
  const { keys, source, directory } = part;
  const { work = null, matches = new Map<string, never>() } = gathered.parts.get(part.name) ?? {};
  const script = work?.script ? { ...work, script: work.script } : null;
  const list = work && !script ? listedWork(work) : null;
  const array = script?.script.directives.array;
  const ownAxis = list?.axis ?? (array && taskAxis(array.tasks));
  const own = source && ownAxis ? { axis: ownAxis, field: source.field, mayBeOverruled: !list } : null;
  const { axes, warnings } = readAxes(keys, folder, { matches, own });
  const atOnce = keys.atOnce?.count('atOnce: 32', mostAtOnce) ?? 1;
  const setupOnce = keys.setupOnce?.text('setupOnce: module load R');
  const name =
    keys.name?.matching(/^[^\p{Cc}]{1,200}$/u, 'is not one line of up to 200 characters', 'name: tos-anomaly') ??
    shortened(printable(script?.script.directives.name ?? stemOf(work?.name ?? '')), 200);
  const maxRunning = keys.maxRunning?.count('maxRunning: 64', 1_000_000) ?? array?.throttle ?? null;
  // It is of the whole, and the first step holds it.
  const notify = keys.notify && part === parts[0] ? readNotify(keys.notify, folder) : undefined;
  if (keys.notify && notify?.webhook && runFile.file !== null) {
    const all = parts.flatMap(({ uploads }) => placeUploads(uploads, folder));
    warnings.push(...exposureWarnings(keys.notify, runFile.file, all));
  }
  const isInput = parts.some(({ after }) => after.has(part.name));
  const common = {
    name: part.name === '' ? name : `${name}/${part.name}`,
    ...(part.name !== '' && {
      step: { name: part.name, whole: '', after: [...part.after.keys()], typedLimit: maxRunning },
    }),
    upload: readUploads(part.uploads, folder),
    directory: directory ?? work?.folder ?? null,
    setup: keys.setup?.text('setup: module load R') ?? '',
    ...(setupOnce && { setupOnce }),
    command: keys.command?.matching(/\S/, 'is empty', 'command: Rscript model.R') ?? list?.command ?? work?.text ?? '',
    axes,
    maxRunning,
    grouping: readGrouping(keys, atOnce),
    retry: readRetry(keys.retry),
    fetch: keys.fetch?.oneOf(['live', 'later']) ?? (isInput ? 'later' : 'live'),
    metrics: readMetrics(keys.metrics),
    env: readEnv(keys.env),
    outputs: readOutputs(keys.outputs, axes),
    ...(notify && { notify }),
  };
  return (cluster: ClusterConfig): RunSpec => {
    const asked = script
      ? scriptSpec(script, keys, axes, cluster.resources)
      : readResources(keys.resources, cluster.resources, axes);
    const spec: RunSpec = { ...common, ...asked, resources: { ...asked.resources, ...(atOnce > 1 && { atOnce }) } };
    const doubts = runWarnings({ name: fileName, text, keys }, spec, cluster);
    return { ...spec, warnings: [...(spec.warnings ?? list?.warnings ?? []), ...warnings, ...doubts] };
  };
}

/** One for each step and each merge, each after those that it waits for. */
type Specs = [RunSpec, ...RunSpec[]];

/** The specs for each cluster that the file allows. `chosen` is a cluster given on the command line, which wins. */
export function readRunFile(
  runFile: RunFile,
  clusters: readonly ClusterConfig[],
  chosen?: string,
  gathered: Gathered = { parts: new Map() },
) {
  const outlined = outline(runFile, clusters, chosen);
  const { parts } = outlined;
  // The steps share one folder, so two of their uploads must not get one name either.
  if (parts.length > 1) placeUploads([...new Set(parts.flatMap(({ uploads }) => uploads))], runFile.folder);
  const readers = parts.map((part) => ({ part, read: readPart(runFile, outlined, part, gathered) }));
  const on = (cluster: ClusterConfig): { cluster: ClusterConfig; specs: Specs } => {
    const unlinked = readers.flatMap(({ part, read }) => {
      const spec = read(cluster);
      const site = { cluster, node: gathered.node ?? 'node', resources: part.keys.mergeResources };
      return [spec, mergeSpecOf(spec, site) ?? []].flat();
    });
    const specs = unlinked.map((spec) => waitingForMerges(spec, unlinked)) as Specs;
    if (specs.some(({ step }) => step)) checkSteps(parts, specs);
    return { cluster, specs };
  };
  return [on(outlined.first), ...outlined.others.map(on)] as const;
}
