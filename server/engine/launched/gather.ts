/** Reads a run file together with what it names: its script or list, and the files of its axes. */
import { basename } from 'node:path';
import { isYaml } from '../../formats/equal-run-file';
import type { Matches } from '../../formats/file-axis';
import { needsOf, type RunFile, readRunFile } from '../../formats/run-file';
import type { ScriptReading, WorkFile, WorkSource } from '../../formats/run-work';
import { maxFileBytes, readText, textOf } from '../../formats/text-file';
import { absoluteFolder, matchFiles, readUserFile } from '../../hosts/user-files';
import { badInput } from '../../model/errors';
import { maxChunks } from '../../model/run/axes';
import { formatSize } from '../../model/units';
import { dialectsOf } from '../../schedulers';
import type { Cluster } from '../clusters/cluster';
import { findNode } from '../clusters/node';
import type { Clusters } from '../clusters/registry';

async function readWorkFile({ host }: Cluster, { key, field, at }: WorkSource): Promise<Omit<WorkFile, 'script'>> {
  if (!at) return { name: key, text: field.text(''), folder: null };
  if (at.cluster === null) return { name: at.path, text: field.parsed(() => readText(at.path), ''), folder: null };
  const name = `${at.cluster}:${at.path}`;
  const { folder, bytes } = await readUserFile(host, at.path, maxFileBytes, name);
  if (bytes.length > maxFileBytes) throw badInput(`${name} is over the limit of ${formatSize(maxFileBytes)}.`);
  return { name, text: textOf(bytes, name), folder };
}

/** By the rules of the cluster's scheduler, unless only another's directives are in it. */
async function readDirectives(
  cluster: Cluster,
  name: string,
  text: string,
  folder: string | null,
): Promise<ScriptReading> {
  const scheduler = await cluster.connection.scheduler();
  const own = scheduler.scripts;
  const all = [...(own ? [own] : []), ...dialectsOf()];
  const dialect = all.find((one) => one.recognises(text)) ?? all[0];
  if (!dialect) throw new Error('No scheduler reads batch scripts.');
  const defaults = dialect === own ? await scheduler.defaultOptions?.(folder) : undefined;
  return {
    dialect: dialect.label,
    prefix: dialect.prefix,
    runsOn: dialect === own ? null : { label: own?.label ?? cluster.config.name, isThisMachine: !own },
    directives: dialect.read(text, name, defaults),
    defaultName: dialect.defaultName(basename(name).replace(/.*:/, '')),
    taskVariable: dialect.taskVariable,
  };
}

const isRooted = (path: string) => /^(?:\/|~(?:\/|$))/.test(path);

async function readWork(cluster: Cluster, source: WorkSource, directory: string | null): Promise<WorkFile> {
  const file = await readWorkFile(cluster, source);
  if (isYaml(file.name))
    throw badInput(`${file.name} seems to be a run file. Copy it to this machine, and submit that.`);
  if (file.text.includes('\0')) throw badInput(`${file.name} is not text. Write a script that calls it.`);
  if (source.key === 'script' && file.text.trim() === '')
    throw badInput(`${file.name} is empty. Write its commands in it.`);
  // A script that was saved on Windows is the same script.
  const text = file.text.replace(/\r\n?/g, '\n');
  const what = `The directory ${directory} on ${cluster.config.name}`;
  const folder =
    directory !== null && isRooted(directory) ? await absoluteFolder(cluster.host, directory, what) : file.folder;
  const script = source.key === 'script' ? await readDirectives(cluster, file.name, text, folder) : null;
  return { ...file, text, script };
}

type Needs = ReturnType<typeof needsOf>;

/** `listed` has the patterns that another step has had listed, so that all steps see the same files. */
async function gatherPart(
  cluster: Cluster,
  runFile: RunFile,
  part: Needs['parts'][number],
  listed: Map<string, Matches>,
) {
  const { config, host } = cluster;
  const { source, patterns, directory } = part;
  const work = source && (await readWork(cluster, source, directory));
  const start =
    directory !== null && isRooted(directory) ? directory : (work?.folder ?? (config.ssh ? '~' : runFile.folder));
  const matches = new Map<string, Matches>();
  for (const pattern of patterns) {
    const whole = isRooted(pattern) ? pattern : `${start}/${pattern}`;
    const found =
      listed.get(whole) ?? (await matchFiles(host, whole, maxChunks, `The folder of ${whole} on ${config.name}`));
    listed.set(whole, found);
    matches.set(pattern, found);
  }
  return { work, matches };
}

export async function readWithFiles(
  clusters: Clusters,
  runFile: RunFile,
  chosen: string | undefined,
  beforeAsking?: (cluster: string) => void,
) {
  const configs = await clusters.reload();
  const { cluster: config, parts, mergeTo } = needsOf(runFile, configs, chosen);
  if (!mergeTo && parts.every(({ source, patterns }) => !source && patterns.length === 0))
    return readRunFile(runFile, configs, chosen);
  const cluster = clusters.find(config.name);
  beforeAsking?.(config.name);
  return cluster.connection.onBehalf(async () => {
    const listed = new Map<string, Matches>();
    const gathered = new Map<string, Awaited<ReturnType<typeof gatherPart>>>();
    for (const part of parts) gathered.set(part.name, await gatherPart(cluster, runFile, part, listed));
    const found = mergeTo && (await findNode(cluster));
    const node = found && ('path' in found ? found.path : mergeTo.fail(found.problem));
    return readRunFile(runFile, configs, chosen, { parts: gathered, node });
  });
}
