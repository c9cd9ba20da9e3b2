/** Reads the options of `#PBS` lines as qsub does, one resource or attribute to an option. */
import type { Remark } from '../../model/run/directives';
import { type Line, notAnOption, splitWords } from '../script-lines';
import { needsValue, type Option } from '../script-options';

export interface OptionRules {
  /** The letters of the options. */
  withValue: string;
  withoutValue: string;
  /** A word that is no option is passed over, and not refused. */
  ignoresStrays: boolean;
}

function quoted(value: string): string {
  if (/^[^\s"'\\#][^\s"'\\]*$/.test(value)) return value;
  return `"${value.replaceAll('"', `"'"'"`)}"`;
}

export function optionOf(line: number, flag: string, value?: string): Option {
  return { line, flag, value: value ?? '', option: value === undefined ? flag : `${flag} ${quoted(value)}` };
}

/** A comma within quotes, or in the list that an attribute holds, parts nothing. */
function partsOf(flag: string, value: string): string[] {
  if (flag === '-W' && !/["']/.test(value)) return value.split(/,\s*(?=\w+=)/);
  if (flag !== '-l') return [value];
  return (value.match(/(?:[^,"']|"[^"]*"|'[^']*'|["'])+/g) ?? []).map((part) => part.trim()).filter(Boolean);
}

export function optionsIn(lines: readonly Line[], rules: OptionRules): { options: Option[]; unheeded: Remark[] } {
  const options: Option[] = [];
  const unheeded: Remark[] = [];
  for (const { line, text } of lines) {
    const words = splitWords({ line, text }, { escapes: 'outside quotes', comments: 'before a word' });
    const strays: string[] = [];
    for (let i = 0; i < words.length; i++) {
      const word = words[i] ?? '';
      if (!/^-./.test(word)) {
        strays.push(word);
        continue;
      }
      let at = 1;
      while (at < word.length && rules.withoutValue.includes(word.charAt(at)))
        options.push(optionOf(line, `-${word.charAt(at++)}`));
      if (at === word.length) continue;
      const flag = `-${word.charAt(at)}`;
      if (rules.withValue.includes(word.charAt(at))) {
        const value = word.slice(at + 1) || words[++i];
        if (value === undefined) throw needsValue(line, flag);
        for (const part of partsOf(flag, value)) options.push(optionOf(line, flag, part));
      } else {
        options.push(
          optionOf(line, `-${word.slice(at)}`, words[i + 1]?.startsWith('-') === false ? words[++i] : undefined),
        );
      }
    }
    if (strays[0] === undefined) continue;
    const mistake = notAnOption(line, strays[0], '#PBS -l walltime=1:00:00,mem=4gb');
    if (!rules.ignoresStrays) throw mistake;
    unheeded.push({ line, option: strays.join(' '), why: mistake.message });
  }
  return { options, unheeded };
}
