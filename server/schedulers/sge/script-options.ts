/** Reads the options of `#$` lines as qsub does, one resource to an option. */
import { type Line, Mistake, notAnOption, shown, splitWords } from '../script-lines';
import { needsValue, type Option } from '../script-options';

export interface SgeOption extends Option {
  isSoft: boolean;
}

const withoutValue = '-clear -cwd -h -hard -help -notify -soft -terse -V -verify'.split(' ');

const withValue =
  `-@ -A -a -ac -ar -b -C -c -ckpt -dc -dl -e -hold_jid -hold_jid_ad -i -j -js -jsv -l -M -m -masterq -N -now
  -o -P -p -q -R -r -S -sc -shell -sync -t -tc -v -w -wd`.split(/\s+/);

/** Undefined for an option of a later version, or one that takes a varying number. */
function valueCount(flag: string): number | undefined {
  if (flag === '-pe') return 2;
  if (withValue.includes(flag)) return 1;
  return withoutValue.includes(flag) ? 0 : undefined;
}

function wordsBeforeOption(words: readonly string[], from: number): number {
  let at = from;
  while (words[at]?.startsWith('-') === false) at++;
  return at - from;
}

// A value can hold no quote and no #, since qsub takes both out.
const quoted = (value: string) => (/^\S+$/.test(value) ? value : `"${value}"`);

function optionOf(line: number, flag: string, values: string[], isSoft: boolean): SgeOption {
  const option = [flag, ...values.map(quoted)].join(' ');
  // With -hard at its end it means the same where all options are read as one line.
  return { line, flag, value: values.join(' '), isSoft, option: isSoft ? `-soft ${option} -hard` : option };
}

function stray(line: number, word: string, isFirst: boolean): Mistake {
  if (!isFirst || !/^[\w{(]/.test(word)) return notAnOption(line, word, '#$ -l h_rt=1:00:00,h_vmem=4G');
  return new Mistake(
    line,
    `qsub reads every line that begins with #$, and ${shown(word)} is not an option. If this is a comment, put a space after the #.`,
  );
}

/** Each line is read by itself, so `-soft` ends with its line. */
export function optionsIn({ line, text }: Line): SgeOption[] {
  const rules = { escapes: 'nowhere', comments: 'anywhere', allowsOpenQuote: true } as const;
  const words = splitWords({ line, text: text.replace(/#.*/s, '') }, rules).map((word) => word.replace(/["']/g, ''));
  const options: SgeOption[] = [];
  let isSoft = false;
  for (let i = 0; i < words.length; ) {
    const flag = words[i++] ?? '';
    if (!/^-[\w@]+$/.test(flag)) throw stray(line, flag, i === 1);
    const count = valueCount(flag) ?? wordsBeforeOption(words, i);
    const values = words.slice(i, i + count);
    i += count;
    if (values.length < count) throw needsValue(line, flag);
    if (flag === '-soft' || flag === '-hard') isSoft = flag === '-soft';
    if (flag === '-l') {
      const requests = values.flatMap((list) => list.split(/[,\s]+/)).filter(Boolean);
      for (const request of requests) options.push(optionOf(line, flag, [request], isSoft));
    } else {
      options.push(optionOf(line, flag, values, isSoft && flag === '-q'));
    }
  }
  return options;
}

export function isYes({ line, flag, value, option }: Option): boolean {
  if (!/^(?:y|yes|n|no)$/i.test(value)) throw new Mistake(line, `${shown(option)} takes y or n. Example: ${flag} y`);
  return /^y/i.test(value);
}
