/** Finds the directives of a batch script, and splits them into words. */
import { badInput } from '../model/errors';
import type { Remark } from '../model/run/directives';
import { printable, shortened } from '../model/text';

export interface Line {
  /** From 1. */
  line: number;
  /** What follows the prefix. */
  text: string;
}

/** Something that the scheduler itself would refuse. */
export class Mistake extends Error {
  constructor(
    readonly line: number,
    message: string,
  ) {
    super(message);
  }
}

/** `<project>`, `[budget code]` */
const placeholder = /<[A-Za-z][\w ./:-]{0,60}>|(?<=[ =])\[[A-Za-z]+ [A-Za-z ]{1,60}\]/;

/** Names what is left of a manual's web page in a directive that was copied from it. */
export function leftoverIn(text: string): string | null {
  if (text.includes('\u00a0'))
    return 'It has a no-break space, which no scheduler takes for a space. Type the line anew.';
  const [found] = placeholder.exec(text) ?? [];
  return found ? `${shown(found)} seems to be a placeholder. Write your own value in its place.` : null;
}

/** Turns a `Mistake` into bad input that names its place. */
export function inFile<T>(file: string, script: string, read: () => T): T {
  try {
    return read();
  } catch (error) {
    if (!(error instanceof Mistake)) throw error;
    const where = error.line === 0 ? ' in the default options,' : '';
    const directive = script.split('\n')[error.line - 1]?.split(/[ \t]#/)[0] ?? '';
    throw badInput(`${file}:${error.line}:${where} ${leftoverIn(directive) ?? error.message}`);
  }
}

export const shown = (text: string) => `"${printable(shortened(text, 60))}"`;

/** Web pages and word processors put these in place of a hyphen. */
const typographicDash = /^[\u2010-\u2015\u2212]/;

export function notAnOption(line: number, word: string, example: string): Mistake {
  const advice = typographicDash.test(word)
    ? 'It begins with a typographic dash. Type hyphens in its place.'
    : `Take it out, or put it in quotes if it is part of a value. Example: ${example}`;
  return new Mistake(line, `${shown(word)} is not an option. ${advice}`);
}

export interface LineRules {
  label: string;
  prefix: string;
  /** Matches the start of a directive, up to its options. */
  heeded: RegExp;
  /** Matches the start of a line that was probably meant as one. */
  lookalike: RegExp;
  /** Matches the line at which reading stops, where it does. */
  command?: RegExp;
  /** A backslash at the end of a directive joins the next line to it. */
  continues?: boolean;
}

export function directiveLines(script: string, rules: LineRules): { lines: Line[]; unheeded: Remark[] } {
  const { label, prefix, heeded, lookalike, command, continues } = rules;
  const all = script.split('\n');
  const lines: Line[] = [];
  const unheeded: Remark[] = [];
  let stoppedAt: number | null = null;
  for (let i = 0; i < all.length; i++) {
    const line = i + 1;
    const whole = all[i] ?? '';
    const start = heeded.exec(whole) ?? lookalike.exec(whole);
    if (!start) {
      if (command?.test(whole)) stoppedAt ??= line;
      continue;
    }
    const parts = [whole.slice(start[0].length)];
    const ignore = (why: string) => unheeded.push({ line, option: parts.join('').trim(), why });
    if (stoppedAt !== null) {
      ignore(`${label} reads no directive after the first command, which is on line ${stoppedAt}. Move it above that.`);
    } else if (heeded.test(whole)) {
      while (continues && parts.at(-1)?.endsWith('\\')) parts.push(parts.pop()?.slice(0, -1) ?? '', all[++i] ?? '');
      lines.push({ line, text: parts.join('') });
    } else {
      ignore(`${label} takes this line for a comment. If it is meant, begin the line with exactly ${prefix}.`);
    }
  }
  return { lines, unheeded };
}

interface WordRules {
  /** Where a backslash makes the next character plain. */
  escapes: 'everywhere' | 'outside quotes' | 'nowhere';
  /** Where a `#` outside quotes begins a comment. */
  comments: 'anywhere' | 'before a word';
  /** A quote that is never closed runs to the end of the line. */
  allowsOpenQuote?: boolean;
}

export function splitWords({ line, text }: Line, { escapes, comments, allowsOpenQuote }: WordRules): string[] {
  const words: string[] = [];
  let word: string | null = null;
  let quote: string | null = null;
  for (let i = 0; i < text.length; i++) {
    const character = text.charAt(i);
    const add = (more: string): string => (word ?? '') + more;
    if (character === '\\' && (escapes === 'everywhere' || (escapes === 'outside quotes' && !quote))) {
      if (++i < text.length) word = add(text.charAt(i));
    } else if (character === quote) {
      quote = null;
    } else if (quote) {
      word = add(character);
    } else if (character === '"' || character === "'") {
      quote = character;
      word = add('');
    } else if (character === '#' && (comments === 'anywhere' || word === null)) {
      break;
    } else if (/[ \t\r\v\f]/.test(character)) {
      if (word !== null) words.push(word);
      word = null;
    } else {
      word = add(character);
    }
  }
  if (quote && !allowsOpenQuote) throw new Mistake(line, `a ${quote} is never closed. Close it, or take it out.`);
  return word === null ? words : [...words, word];
}

/** The words of the `#!` line. The kernel passes all that follows the program as one argument. */
export function shebangOf(script: string): string[] | null {
  const [, program, rest = ''] = /^#![ \t]*(\S+)(.*)/.exec(script) ?? [];
  if (!program) return null;
  return rest.trim() ? [program, rest.trim()] : [program];
}

export const defaultShell = ['/bin/bash'];
