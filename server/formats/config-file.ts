import { existsSync, renameSync, writeFileSync } from 'node:fs';
import { resolve } from 'node:path';
import { type Document, isAlias, isMap, isScalar, parseDocument } from 'yaml';
import type { ClusterConfig, RelayConfig, SshTarget } from '../model/cluster/config';
import { defaultEverySeconds } from '../model/cluster/relay';
import { badInput } from '../model/errors';
import { directiveWord } from '../model/run/resources';
import { noResources, type Resources } from '../model/run/run';
import { mebibyte, parseDuration, parseSize } from '../model/units';
import { expandHome, type Home } from '../system/paths';
import { readNotify } from './notify';
import { readResources } from './resources';
import { readText } from './text-file';
import { type Field, FieldError, parseYaml } from './yaml-field';

const sshKeys = ['port', 'identityFile', 'knownHosts', 'sshConfig', 'transport'] as const;
const clusterKeys = [
  'ssh',
  ...sshKeys,
  'scheduler',
  'setup',
  'workdir',
  'poll',
  'filePoll',
  'fileLatency',
  'maxQueued',
  'maxMemory',
  'maxTime',
  'resources',
  'template',
  'memoryUnit',
  'memoryPerCore',
  'parallelEnvironment',
  'slots',
  'watch',
  'ecflow',
  'node',
  'relay',
] as const;
type Keys = Partial<Record<(typeof clusterKeys)[number], Field>>;

const example = '\n  clusters:\n    north:\n      ssh: me@login.example.org';

const readPath = (field: Field | undefined, home: Home, example: string) =>
  field ? resolve(home.root, expandHome(field.text(example))) : null;

function readSsh(keys: Keys, home: Home): SshTarget | null {
  if (!keys.ssh) {
    for (const key of sshKeys) keys[key]?.fail('this needs "ssh" too. Example: ssh: me@login.example.org');
    return null;
  }
  return {
    destination: keys.ssh.matching(
      /^(?:\w[\w.@\\-]*@)?(?:\w[\w.-]*|[\da-f]*:[\da-f]*:[\da-f:]*)$/i,
      'is not user@host or an alias (a port goes in "port")',
      'ssh: me@login.example.org',
    ),
    transport: keys.transport?.oneOf(['auto', 'ssh2', 'openssh']) ?? 'auto',
    port: keys.port?.count('port: 22', 65_535) ?? null,
    identityFile: readPath(keys.identityFile, home, 'identityFile: ~/.ssh/id_ed25519'),
    knownHosts: readPath(keys.knownHosts, home, 'knownHosts: ~/.ssh/known_hosts'),
    configFile: readPath(keys.sshConfig, home, 'sshConfig: ~/.ssh/config'),
  };
}

export const readEvery = (text: string) => (text.toLowerCase() === 'never' ? null : 1000 * parseDuration(text));

/** Its jobs go where the cluster's do, and ask for little. */
function readRelay(field: Field | undefined, { queue, account, extra }: Resources): RelayConfig | null {
  if (!field || (!field.isMap && field.oneOf(['true', 'false']) === 'false')) return null;
  const keys = field.isMap ? field.keys(['enabled', 'every', 'resources'], 'relay: {every: 30m}') : {};
  const everyMs = keys.every ? keys.every.parsed(readEvery, 'every: 30m') : 1000 * defaultEverySeconds;
  const small = { ...noResources, queue, account, extra, memoryBytes: 1024 * mebibyte, timeSeconds: 900 };
  const { resources } = readResources(keys.resources, small);
  return keys.enabled?.oneOf(['true', 'false']) === 'false' ? null : { everyMs, resources };
}

function readCluster(name: string, keys: Keys, home: Home, schedulers: readonly string[]): ClusterConfig {
  const ssh = readSsh(keys, home);
  const scheduler = keys.scheduler?.oneOf(['auto', ...schedulers]) ?? (name === 'local' && !ssh ? 'local' : 'auto');
  const isLocal = scheduler === 'local';
  if (isLocal && ssh) keys.scheduler?.fail('this one runs jobs on this machine, and takes no "ssh". Choose another.');
  if (!isLocal)
    keys.slots?.fail('this is for the "local" scheduler only. To limit a run, set maxRunning in its run file.');
  const milliseconds = (field: Field | undefined, seconds: number) =>
    1000 * (field?.parsed(parseDuration, `${seconds}s`) ?? seconds);
  const { resources } = readResources(keys.resources, noResources);
  return {
    name,
    ssh,
    scheduler,
    setup: keys.setup?.text('setup: module load sge') ?? '',
    workdir:
      keys.workdir?.matching(/^[^\p{Cc}$]+$/u, 'must be a plain path, with no $variable', 'workdir: ~/chunkwatch') ??
      (isLocal ? home.localRuns : '~/chunkwatch'),
    pollMs: milliseconds(keys.poll, isLocal ? 1 : 60),
    filePollMs: milliseconds(keys.filePoll, isLocal ? 0.5 : 5),
    fileLatencyMs: milliseconds(keys.fileLatency, isLocal ? 2 : 120),
    // Every queued job costs a row in each listing, so even a site with no limit gets a finite number.
    maxQueued: keys.maxQueued?.count('maxQueued: 500') ?? (isLocal ? 2000 : Infinity),
    resources,
    maxMemoryBytes: keys.maxMemory?.parsed(parseSize, 'maxMemory: 256G') ?? null,
    maxTimeSeconds: keys.maxTime?.parsed(parseDuration, 'maxTime: 2d') ?? null,
    template: readPath(keys.template, home, 'template: ~/lsf.liquid'),
    memoryUnit: keys.memoryUnit ? parseSize(`1${keys.memoryUnit.oneOf(['mb', 'kb', 'gb', 'tb'])}`) : null,
    memoryPerCore: keys.memoryPerCore ? keys.memoryPerCore.oneOf(['true', 'false']) === 'true' : null,
    parallelEnvironment:
      keys.parallelEnvironment?.matching(directiveWord, 'is not a name', 'parallelEnvironment: smp') ?? null,
    watch: (keys.watch?.list() ?? []).map((field) => field.text('watch: [~/startr]')),
    ecflow: keys.ecflow?.matching(/^(?:off|[\w.-]+:\d+)$/, 'is not HOST:PORT or off', 'ecflow: localhost:5678') ?? null,
    node:
      keys.node?.matching(/^[^\p{Cc}$]+$/u, 'must be a plain path, with no $variable', 'node: ~/node/bin/node') ?? null,
    slots: keys.slots?.count('slots: 4', 4096) ?? null,
    relay: readRelay(keys.relay, resources),
  };
}

const textOf = (home: Home) => (existsSync(home.config) ? readText(home.config) : '');

export const topKeysOf = (home: Home, text = textOf(home)) =>
  parseYaml(text, home.config).keys(['clusters', 'notify'], example);

/** The cluster "local" exists without being listed. */
export function readConfig(home: Home, schedulers: readonly string[], text = textOf(home)): ClusterConfig[] {
  const { clusters: listed, notify } = topKeysOf(home, text);
  readNotify(notify, home.root);
  const clusters = (listed?.entries(example) ?? []).map(([name, field]) => {
    if (!/^[\p{L}\p{N}_][\p{L}\p{N}_.-]{0,62}$/u.test(name)) {
      field.fail("a cluster's name has letters, digits, - and _ only. Example: north");
    }
    return readCluster(name, field.keys(clusterKeys, example), home, schedulers);
  });
  return clusters.some(({ name }) => name === 'local')
    ? clusters
    : [...clusters, readCluster('local', {}, home, schedulers)];
}

export const documentOf = (home: Home) => parseDocument(textOf(home), { schema: 'failsafe' });

export function writeConfig(home: Home, text: string): void {
  writeFileSync(`${home.config}.part`, text, { mode: 0o600 });
  renameSync(`${home.config}.part`, home.config);
}

/** A cluster's keys that hold one value, as they were typed. */
export function typedSettings(home: Home, name: string): Record<string, string> {
  const cluster = documentOf(home).getIn(['clusters', name]);
  const pairs = isMap(cluster) ? cluster.items : [];
  return Object.fromEntries(pairs.flatMap(({ key, value }) => (isScalar(value) ? [[String(key), String(value)]] : [])));
}

/** Puts a copy in the place of an alias, so that an edit neither loses what it stands for nor changes that. */
export function spellOut(document: Document, path: readonly string[]): void {
  const node = document.getIn(path, true);
  if (isAlias(node)) document.setIn(path, document.createNode(node.toJS(document)));
}

/** Of the map at `path`. An empty value removes its key. */
export function setKeys(document: Document, path: readonly string[], values: Record<string, string>): void {
  for (const [key, value] of Object.entries(values)) {
    if (value.trim() === '') document.deleteIn([...path, key]);
    else document.setIn([...path, key], value.trim());
  }
}

/** Null removes the cluster. */
export function saveCluster(
  home: Home,
  schedulers: readonly string[],
  name: string,
  settings: Record<string, string> | null,
): void {
  editCluster(home, schedulers, name, (document) => {
    if (settings) setKeys(document, ['clusters', name], settings);
    else document.deleteIn(['clusters', name]);
  });
}

/** Keeps the file's comments, and leaves it as it was if the result would be refused. */
export function editCluster(
  home: Home,
  schedulers: readonly string[],
  name: string,
  edit: (document: Document) => void,
): void {
  readConfig(home, schedulers);
  const document = documentOf(home);
  if (!isMap(document.contents)) document.contents = null;
  for (const path of [['clusters'], ['clusters', name]]) {
    spellOut(document, path);
    if (!isMap(document.getIn(path))) document.setIn(path, document.createNode({}));
  }
  edit(document);
  const text = document.toString();
  try {
    readConfig(home, schedulers, text);
  } catch (error) {
    const own = `clusters.${name}`;
    if (!(error instanceof FieldError && `${error.path}.`.startsWith(`${own}.`))) throw error;
    // The line is of a text that is never written, so only the key is named.
    throw badInput(`${error.path.slice(own.length + 1) || 'name'}: ${error.problem}`);
  }
  writeConfig(home, text);
}
