/** The run file for what a user gives to start: that file itself, or the one that is equal to a script or a list. */
import { homedir } from 'node:os';
import { dirname, resolve } from 'node:path';
import { equalRunFile, isBatchScript, isYaml } from '../../formats/equal-run-file';
import { clusterNamed, loadRunFile, type RunFile } from '../../formats/run-file';
import { whereaboutsOf } from '../../formats/run-work';
import { readText } from '../../formats/text-file';
import { type OwnWorkOptions, ownWorkOptions, type RunFileSource } from '../../model/api/requests';
import type { ClusterConfig } from '../../model/cluster/config';
import { badInput, messageOf } from '../../model/errors';
import { dialectsOf } from '../../schedulers';
import { readArray } from '../../schedulers/script-arrays';
import { expandHome } from '../../system/paths';
import type { Clusters } from '../clusters/registry';

export interface Given extends RunFileSource, OwnWorkOptions {
  script?: string;
  lines?: string;
  cluster?: string;
}

export function runFileOf({ file, text, folder }: RunFileSource): RunFile {
  if (text !== undefined) return { file: null, text, folder: expandHome(folder ?? homedir()) };
  if (file === undefined) throw badInput('Give the run file, as "file" or as "text".');
  return loadRunFile(expandHome(file));
}

/** A script with directives goes to the one cluster that may take them. With no cluster at all, it runs here. */
function clusterFor(script: string, clusters: Clusters, configs: readonly ClusterConfig[]): string {
  const possibleOn = ({ name, scheduler }: ClusterConfig) => {
    const open = clusters.find(name).connection.openScheduler;
    return open ? (open.scripts ? [open.scripts] : []) : dialectsOf(scheduler);
  };
  const real = configs.filter((config) => possibleOn(config).length > 0);
  const [any] = real;
  if (!any || !dialectsOf().some((dialect) => dialect.recognises(script))) return 'local';
  const [fitting, another] = real.filter((config) => possibleOn(config).some((one) => one.recognises(script)));
  if (fitting && !another) return fitting.name;
  const names = configs.map(({ name }) => name).join(', ');
  throw badInput(`Say which cluster runs the script: ${names}. Example: --cluster ${(fitting ?? any).name}`);
}

function arrayOf(key: 'script' | 'lines', typed: string | undefined) {
  if (typed === undefined) return undefined;
  if (key === 'lines') throw badInput('An array is for a script, and not for a list.');
  try {
    return readArray(0, typed, { least: 0, form: /^/, example: '1-100, 0-90:10 or 3,5,8%2' });
  } catch (error) {
    throw badInput(messageOf(error));
  }
}

/** `typed` is the value of the key: a file's name, or the text itself. */
async function equalTo(key: 'script' | 'lines', typed: string, given: Given, clusters: Clusters): Promise<RunFile> {
  const configs = await clusters.reload();
  const folder = expandHome(given.folder ?? homedir());
  const at = typed.includes('\n') ? null : whereaboutsOf(typed, folder);
  const holder = at?.cluster ?? null;
  const chosen = () => (key === 'lines' ? 'local' : clusterFor(at ? readText(at.path) : typed, clusters, configs));
  const { name, ssh } = clusterNamed(configs, given.cluster ?? holder ?? chosen());
  // What is on this machine already lies on a cluster that needs no login.
  const here = at && holder === null ? at.path : null;
  const value = here === null ? typed : ssh ? here : `${name}:${here}`;
  const directory =
    given.directory === undefined || /^[/~]/.test(given.directory)
      ? given.directory
      : ssh
        ? `~/${given.directory}`
        : resolve(folder, given.directory);
  const work = key === 'script' ? { script: value } : { lines: value };
  const text = equalRunFile(work, name, { ...given, directory, array: arrayOf(key, given.array) });
  return { file: null, folder: here === null ? folder : dirname(here), text };
}

/** `isMade`: the user has not seen this run file. */
export async function runFileFor(given: Given, clusters: Clusters): Promise<{ runFile: RunFile; isMade: boolean }> {
  const { script, lines } = given;
  if ([script, lines, given.file ?? given.text].filter((one) => one !== undefined).length > 1)
    throw badInput('Give only one of a run file, a script and a list of commands.');
  const made = async (key: 'script' | 'lines', typed: string) => ({
    runFile: await equalTo(key, typed, given, clusters),
    isMade: true,
  });
  if (script !== undefined) return made('script', script);
  if (lines !== undefined) return made('lines', lines);
  const runFile = runFileOf(given);
  if (isBatchScript(runFile.text, runFile.file))
    return made('script', runFile.file ?? runFile.text.replace(/\r\n?/g, '\n').replace(/\n?$/, '\n'));
  if (runFile.file !== null && !isYaml(runFile.file) && !/\b(?:name|command|script|lines)["']?:/.test(runFile.text))
    throw badInput(
      `${runFile.file} is neither a run file nor a batch script, which begins with #!. For a list of commands, use --lines.`,
    );
  const stray = ownWorkOptions.keyof().options.find((key) => given[key] !== undefined);
  if (stray)
    throw badInput(
      `"${stray}" goes with a batch script or a list, and ${runFile.file ?? 'this'} is a run file. Write it there.`,
    );
  return { runFile, isMade: false };
}
