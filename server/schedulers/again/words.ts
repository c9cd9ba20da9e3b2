/** Between the words of a submit command, and the options that a scheduler's directives are read into. */
import { directiveLines } from '../script-lines';
import type { Option } from '../script-options';
import { quote } from '../../model/text';
import type { AgainRules } from './rules';

/** Quoted only where it must be, since the user reads it. Control characters are spelt out, so that it can be pasted. */
export function shellWord(text: string): string {
  if (/^[\w@%+:,./-][\w@%+=:,./-]*$/.test(text)) return text;
  if (!/(?=\p{ASCII})\p{Cc}/u.test(text)) return quote(text);
  return `$'${text.replace(/(?=\p{ASCII})[\p{Cc}'\\]/gu, (sign) => `\\x${sign.charCodeAt(0).toString(16).padStart(2, '0')}`)}'`;
}

export const shellWords = (words: readonly string[]) => words.map(shellWord).join(' ');

// What a directive would take for quoting goes through its reader in disguise: as code points that Unicode never assigns.
const special = ' \t\n\r\v\f"\'\\#';
const disguised = (word: string) =>
  word.replace(/[ \t\n\r\v\f"'\\#]/g, (sign) => String.fromCharCode(0xfdd0 + special.indexOf(sign)));
const plain = (word: string) => word.replace(/[\ufdd0-\ufdd9]/g, (sign) => special.charAt(sign.charCodeAt(0) - 0xfdd0));

/** They are on line 0. */
export const typedOptions = (rules: AgainRules, words: readonly string[]): Option[] =>
  rules.optionsIn([{ line: 0, text: words.map((word) => disguised(word) || '""').join(' ') }]);

export const scriptOptions = (rules: AgainRules, script: string): Option[] =>
  rules.optionsIn(directiveLines(script, rules.lineRules).lines);

export function wordsOf(rules: AgainRules, options: readonly Option[]): string[] {
  const usual = ({ flag, value, option }: Option) => {
    if (option === flag) return [flag];
    return flag.startsWith('--') ? [`${flag}=${value}`] : [flag, value];
  };
  return options.flatMap((option) => rules.wordsOf?.(option) ?? usual(option)).map(plain);
}
