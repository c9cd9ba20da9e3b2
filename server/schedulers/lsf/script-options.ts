/** Reads the options of `#BSUB` lines as bsub does. */
import { type Line, notAnOption, splitWords } from '../script-lines';
import { needsValue, type Option } from '../script-options';

const withoutValue = '-B -H -h -I -Ip -IS -Is -ISp -ISs -IX -K -N -Ne -r -rn -tty -ul -V -XF -x -Zs'.split(' ');

const withValue =
  `-a -app -b -C -c -cwd -D -E -Ep -e -env -eo -F -f -G -g -gpu -i -is -J -Jd -k -L -Lp -M -m -n -nnodes -o -oo
  -outdir -P -p -Q -q -R -S -s -sla -sp -T -t -U -u -v -W -We -w -wa -wt`.split(/\s+/);

function quoted(value: string): string {
  if (/^[\w.,:/@%+=-]+$/.test(value)) return value;
  return value.includes('"') ? `'${value}'` : `"${value}"`;
}

export function optionOf(line: number, flag: string, value?: string): Option {
  return { line, flag, value: value ?? '', option: value === undefined ? flag : `${flag} ${quoted(value)}` };
}

/** As in `-n4` or `-R"span[hosts=1]"`. A word of letters alone may be an option that we do not know. */
function attachedTo(word: string): string | undefined {
  if (/^-[A-Za-z_]+$/.test(word) && !/^-[JPq]/.test(word)) return undefined;
  return withValue.filter((flag) => word.startsWith(flag)).sort((a, b) => b.length - a.length)[0];
}

export function optionsIn({ line, text }: Line): Option[] {
  const words = splitWords({ line, text }, { escapes: 'nowhere', comments: 'before a word' });
  const options: Option[] = [];
  for (let i = 0; i < words.length; i++) {
    const word = words[i] ?? '';
    if (!/^-./.test(word)) throw notAnOption(line, word, '#BSUB -R "span[hosts=1] rusage[mem=4GB]"');
    const attached = attachedTo(word);
    if (withoutValue.includes(word)) {
      options.push(optionOf(line, word));
    } else if (withValue.includes(word)) {
      if (++i === words.length) throw needsValue(line, word);
      options.push(optionOf(line, word, words[i]));
    } else if (attached) {
      options.push(optionOf(line, attached, word.slice(attached.length)));
    } else {
      options.push(optionOf(line, word, words[i + 1]?.startsWith('-') === false ? words[++i] : undefined));
    }
  }
  return options;
}
