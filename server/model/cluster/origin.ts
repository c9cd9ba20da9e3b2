/** All that is known of how a job or an array was submitted. It comes in pieces: from listings, accounting and files. */
import { looksSecret } from '../secrets';
import type { Submission } from './submission';

/** A file that the scheduler writes for a job. The paths are patterns, as in log-paths.ts. */
export interface LogPlace {
  path: string;
  /** Where `path` turns out to be a folder, the file's name in it. */
  nameInFolder?: string;
}

/** A field is left out while no source has given it. Null means that there is none, or that it cannot be trusted. */
export interface Origin extends Partial<Submission> {
  /** Its output and then, if that is another file, its errors. */
  logs?: LogPlace[];
  /** Without `logs`: the scheduler's default names, which count only where such a file is found. */
  likelyLogs?: string[];
  /** A file that holds the script, unless it has changed since the submission. */
  scriptFile?: string;
  /** Files in which the scheduler keeps its own copy of the script, where users may read them. */
  scriptCopies?: string[];
  /** What was found at `scriptFile`. `script` came from it if that is `unchanged`. */
  fileWas?: 'unchanged' | 'changed' | 'missing';
  /** The submit command, as the scheduler prints it. */
  line?: string;
  /** It was told to start in another folder than that of its submission. */
  isMoved?: boolean;
  /** The submitting shell's variables, as far as the job took them. Only `keptVariables` of them are ever stored. */
  environment?: { given: Record<string, string>; inherited: Record<string, string> };
  /** Marks an answer that may be garbled, and so only fills in what is still unknown. The mark is never stored. */
  isSecondBest?: true;
  /** The scheduler has been asked about it by name. */
  wasInspected?: true;
  /** Its `likelyLogs` have been looked for. */
  wasSearched?: true;
}

export const maxScriptBytes = 256 * 1024;

/** Null for what is too large to keep, or no text. */
export const asScript = (text: string) =>
  text === '' || Buffer.byteLength(text) > maxScriptBytes || text.includes('\uFFFD') ? null : text;

/** A submit command in which each secret that `flag` passes to the job is left with its name alone. */
export function withoutSecrets(typed: string, flag: string): { line: string; withheld: string[] } {
  const withheld: string[] = [];
  const line = typed.replace(new RegExp(`(?<=(?:^| )${flag}[ =]?)\\w\\S*`, 'g'), (list) =>
    list.replace(/(\w+)=(.*?)(?=,\w+(?:[=,]|$)|$)/g, (setting, name: string, value: string) => {
      if (!looksSecret(name, value)) return setting;
      withheld.push(name);
      return name;
    }),
  );
  return { line, withheld };
}

/** What `withoutSecrets` leaves of a submit command. */
export function originOfLine(typed: string, flag: string): Origin {
  const { line, withheld } = withoutSecrets(typed, flag);
  return { line, ...(withheld.length > 0 && { withheld }) };
}

/** A login, or the scheduler, sets these anew. */
export const isSetAnew = (name: string) =>
  /^(?:HOME|USER|LOGNAME|SHELL|PATH|PWD|OLDPWD|SHLVL|TERM|HOSTNAME|TMPDIR|_|LOADEDMODULES)$/.test(name) ||
  /^(?:NSLOTS$|CUDA_VISIBLE_DEVICES$|(?:JOB|SGE|PBS|SLURMD?|LSB?|SSH|XDG)_)/.test(name);

/** Those that were given by name, and of a whole environment only those that `text` names. Never a secret's value. */
export function keptVariables({ given, inherited }: NonNullable<Origin['environment']>, text: string) {
  const words = new Set(text.match(/\w+/g));
  const named = Object.entries(inherited).filter(([name]) => words.has(name) && !isSetAnew(name));
  const all = [...named, ...Object.entries(given)];
  const withheld = all.filter(([name, value]) => looksSecret(name, value)).map(([name]) => name);
  const kept = all.filter(([name]) => !withheld.includes(name));
  return { ...(kept.length > 0 && { variables: Object.fromEntries(kept) }), ...(withheld.length > 0 && { withheld }) };
}

/** Null if nothing of it is known. */
export function submissionIn(origin: Origin): Submission | null {
  const { folder = null, scriptPath = null, script = null, args = null, options = null, doubtfulLine = null } = origin;
  const { workFolder, command, likelyArgs, someOptions, variables, withheld } = origin;
  if (!(folder ?? workFolder ?? script ?? options ?? someOptions ?? doubtfulLine)) return null;
  return {
    folder,
    scriptPath,
    script,
    args,
    options,
    doubtfulLine,
    ...(workFolder && { workFolder }),
    ...(command && { command }),
    ...(!args && likelyArgs && { likelyArgs }),
    ...(!options && someOptions && { someOptions }),
    ...(variables && { variables }),
    ...(withheld && { withheld }),
  };
}
