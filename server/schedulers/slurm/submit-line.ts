/** Reads accounting's `SubmitLine`: the words of the command, joined by spaces and with no quotes. */
import { posix } from 'node:path';

export interface Option {
  /** The long name, for those that have a meaning here. */
  name: string;
  value: string | null;
  words: string[];
}

export interface SubmitLine {
  /** Without `--wrap`. */
  options: Option[];
  /** The script and its arguments, if a space never stood within a word. */
  rest: string[];
  /** The script that sbatch made of `--wrap`. */
  wrapped: string | null;
}

// From slurm_opt.c of 20.11 to 26.05: the options of sbatch that take no word after them.
const shortFlags = 'hHkOQsvVW';
const longFlags = `consolidate-segments contiguous exclusive get-user-env hold ignore-pbs nice no-kill no-requeue
  oom-kill-step overcommit oversubscribe parsable propagate quiet reboot requeue resv-ports spread-job spread-segments
  stepmgr use-min-nodes verbose wait x11`.split(/\s+/);
const shortOptions = 'AabBcCdDeFGiJLmMnNopqStwx';
const longNames: Record<string, string | undefined> = { J: 'job-name', o: 'output', e: 'error', D: 'chdir' };

const wrapHead = '#!/bin/sh\n# This script was created by sbatch --wrap.\n\n';

/** Null for a word that sbatch would not have taken. */
export function optionAt(words: readonly string[], at: number): Option | null {
  const [word = '', next] = words.slice(at, at + 2);
  const taking = (name: string, attached: string | undefined): Option | null => {
    if (attached !== undefined) return { name, value: attached, words: [word] };
    return next === undefined ? null : { name, value: next, words: [word, next] };
  };
  const [, long, value] = /^--([a-z][a-z\d-]*)(?:=(.*))?$/s.exec(word) ?? [];
  if (long !== undefined) {
    if (value === undefined && longFlags.some((flag) => flag.startsWith(long)))
      return { name: long, value: null, words: [word] };
    return taking(Object.values(longNames).find((name) => long.length > 2 && name?.startsWith(long)) ?? long, value);
  }
  const short = new RegExp(`^-(?=.)[${shortFlags}]*(?:([${shortOptions}])(.+)?)?$`, 's').exec(word);
  if (!short) return null;
  const [, letter, attached] = short;
  return letter ? taking(longNames[letter] ?? letter, attached) : { name: word, value: null, words: [word] };
}

/** The option with the words after it that make its value into `whole`; else as it is. */
function extended(option: Option, after: readonly string[], whole: string): { option: Option; taken: number } {
  const more = after.slice(0, whole.split(' ').length - 1);
  if ([option.value, ...more].join(' ') !== whole) return { option, taken: 0 };
  const words = [...option.words.slice(0, -1), [option.words.at(-1), ...more].join(' ')];
  return { option: { ...option, value: whole, words }, taken: more.length };
}

/** Null if it is no sbatch, or cannot be read. What is known of the job tells where some values end. */
export function readSubmitLine(
  line: string,
  known: { name: string; folder: string; script: string | null },
): SubmitLine | null {
  const [command = '', ...words] = line.split(' ');
  if (posix.basename(command) !== 'sbatch') return null;
  const read: SubmitLine = { options: [], rest: [], wrapped: null };
  let at = 0;
  while (words[at]?.startsWith('-')) {
    const first = optionAt(words, at);
    if (!first) return null;
    at += first.words.length;
    const after = words.slice(at);
    if (first.name === 'wrap') {
      const kept = known.script?.startsWith(wrapHead) ? known.script.slice(wrapHead.length, -1) : null;
      // Without the script, a word that looks like an option may be the command's or sbatch's.
      if (kept === null && after.some((_, i) => optionAt(after, i))) return null;
      const text = kept ?? [first.value, ...after].join(' ');
      const { option, taken } = extended(first, after, text);
      if (option.value !== text) return null;
      read.wrapped = `${wrapHead}${text}\n`;
      at += taken;
      continue;
    }
    const whole = { 'job-name': known.name, chdir: known.folder }[first.name];
    const { option, taken } = whole ? extended(first, after, whole) : { option: first, taken: 0 };
    read.options.push(option);
    at += taken;
  }
  const rest = words.slice(at).join(' ');
  // The spaces in the job's own folder part no words.
  const inside = rest.startsWith(`${known.folder}/`) ? known.folder : '';
  const [script = '', ...args] = rest.slice(inside.length).split(' ');
  read.rest = at < words.length ? [inside + script, ...args] : [];
  return read.wrapped !== null && read.rest.length > 0 ? null : read;
}
