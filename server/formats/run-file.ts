import { existsSync } from 'node:fs';
import { basename, dirname, isAbsolute, relative, resolve } from 'node:path';
import type { Axis } from '../model/axes';
import type { ClusterConfig } from '../model/cluster';
import { badInput } from '../model/errors';
import type { Output, RunSpec, Upload } from '../model/run';
import { nearest } from '../model/text';
import { expandHome } from '../system/paths';
import { readResources } from './resources';
import { readAxes } from './run-axes';
import { type Field, readYaml } from './yaml-field';

const runKeys = [
  'name',
  'cluster',
  'upload',
  'directory',
  'setup',
  'command',
  'axes',
  'combine',
  'maxRunning',
  'resources',
  'env',
  'retry',
  'outputs',
] as const;

const smallest = '\n  name: hello\n  command: echo "chunk $CHUNK_INDEX"';
const singleLine = /^[^\p{Cc}]+$/u;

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
    uploads.push({ from, to });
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

function readOutputs(field: Field | undefined, axes: Axis[]): Output[] {
  const example = 'outputs: {image: {file: tile.npy, along: {lon: 1}}}';
  return (field?.entries(example) ?? []).map(([name, value]) => {
    if (!/^[\p{L}\p{N}_][\p{L}\p{N}_. -]{0,79}$/u.test(name)) {
      value.fail(`an output's name becomes a file's name, so keep to letters, digits, - and _. Example: ${example}`);
    }
    const keys = value.isMap ? value.keys(['file', 'along'], example) : { file: value };
    const fileField = keys.file ?? value.fail(`"file" is missing. Example: ${example}`);
    const file = fileField.matching(singleLine, "is not a file's name", example).replace(/^\.\//, '');
    if (file.split('/').some((part) => ['', '.', '..'].includes(part)) || /^\$\{?CHUNK_OUT/.test(file)) {
      fileField.fail(`name a file inside $CHUNK_OUT, without that folder. Example: ${example}`);
    }
    const along = (keys.along?.entries(example) ?? []).map(([axis, dimension]): [string, string] => {
      if (!axes.some((one) => one.name === axis)) dimension.fail(`there is no axis "${axis}". Example: ${example}`);
      return [axis, dimension.text(example)];
    });
    return { name, file, along: Object.fromEntries(along) };
  });
}

function checkRetry(field: Field | undefined): void {
  const example = 'retry: {memory: []}';
  const keys = field?.keys(['memory', 'time'], example);
  for (const ladder of [keys?.memory, keys?.time]) {
    if (ladder && ladder.list().length > 0)
      ladder.fail(`automatic retries are not available, so this list must be empty. Example: ${example}`);
  }
}

/** `chosen` is a cluster given on the command line, which wins over the file's. */
export function readRunFile(file: string, clusters: readonly ClusterConfig[], chosen?: string) {
  const root = readYaml(file);
  const keys = root.keys(runKeys, smallest);
  const required = (key: 'name' | 'command') => keys[key] ?? root.fail(`"${key}" is missing. Example:${smallest}`);
  const named = (name: string) => clusterNamed(clusters, name);
  const cluster = chosen ? named(chosen) : (keys.cluster?.parsed(named, 'cluster: north') ?? named('local'));
  const axes = readAxes(keys.axes);
  keys.combine?.oneOf(['product']);
  checkRetry(keys.retry);
  const spec: RunSpec = {
    name: required('name').matching(
      /^[^\p{Cc}]{1,200}$/u,
      'is not one line of up to 200 characters',
      'name: tos-anomaly',
    ),
    upload: readUploads(keys.upload, dirname(file)),
    directory: keys.directory?.matching(singleLine, 'is not a path', 'directory: ~/analysis') ?? null,
    setup: keys.setup?.text('setup: module load R') ?? '',
    command: required('command').matching(/\S/, 'is empty', 'command: Rscript model.R'),
    axes,
    maxRunning: keys.maxRunning?.count('maxRunning: 64', 1_000_000) ?? null,
    resources: readResources(keys.resources, cluster.resources),
    env: readEnv(keys.env),
    outputs: readOutputs(keys.outputs, axes),
  };
  return { spec, cluster };
}
