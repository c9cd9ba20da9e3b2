/** Reads the options of `#SBATCH` lines as sbatch does, and spells each as `--name=value`. */
import { type Line, Mistake, notAnOption, shown, splitWords } from '../script-lines';
import { needsValue, type Option } from '../script-options';

const withValue =
  `account acctg-freq array batch bb bbf begin chdir cluster cluster-constraint clusters comment constraint
  container container-id context core-spec cores-per-socket cpu-freq cpus-per-gpu cpus-per-task deadline delay-boot
  dependency distribution error exclude export export-file extra extra-node-info gid gpu-bind gpu-freq gpus gpus-per-node
  gpus-per-socket gpus-per-task gres gres-flags hint input job-name kill-on-invalid-dep licenses mail-type mail-user
  mcs-label mem mem-bind mem-per-cpu mem-per-gpu mincpus network nodefile nodelist nodes ntasks ntasks-per-core
  ntasks-per-gpu ntasks-per-node ntasks-per-socket ntasks-per-tres open-mode output partition power prefer priority
  profile qos reservation segment signal sockets-per-node switches tasks-per-node thread-spec threads-per-core time
  time-min tmp tres-bind tres-per-task uid wait-all-nodes wckey workdir wrap`.split(/\s+/);

/** Some of these may have one, but only after `=`. */
const withoutValue = `contiguous exclusive get-user-env help hold ignore-pbs nice no-kill no-requeue oom-kill-step
  overcommit oversubscribe parsable propagate quiet reboot requeue spread-job stepmgr test-only usage use-min-nodes
  verbose version wait`.split(/\s+/);

const known = [...withValue, ...withoutValue];

const otherNames = new Map([
  ['cluster', 'clusters'],
  ['tasks-per-node', 'ntasks-per-node'],
  ['workdir', 'chdir'],
]);

export const longNames: Record<string, string | undefined> = {
  A: 'account',
  a: 'array',
  B: 'extra-node-info',
  b: 'begin',
  C: 'constraint',
  c: 'cpus-per-task',
  D: 'chdir',
  d: 'dependency',
  e: 'error',
  F: 'nodefile',
  G: 'gpus',
  H: 'hold',
  h: 'help',
  i: 'input',
  J: 'job-name',
  k: 'no-kill',
  L: 'licenses',
  M: 'clusters',
  m: 'distribution',
  N: 'nodes',
  n: 'ntasks',
  O: 'overcommit',
  o: 'output',
  p: 'partition',
  Q: 'quiet',
  q: 'qos',
  S: 'core-spec',
  s: 'oversubscribe',
  t: 'time',
  V: 'version',
  v: 'verbose',
  W: 'wait',
  w: 'nodelist',
  x: 'exclude',
};

/** Any beginning of a name will do that fits only one. Undefined for an option that a plugin may have added. */
function inFull(line: number, typed: string): string | undefined {
  const fitting = known.includes(typed) ? [typed] : known.filter((name) => name.startsWith(typed));
  const [name, other] = fitting;
  if (other) throw new Mistake(line, `${shown(`--${typed}`)} could be --${name} or --${other}. Write it in full.`);
  return name && (otherNames.get(name) ?? name);
}

const quoted = (value: string) => (/[\s"'\\#]/.test(value) ? `"${value.replace(/["\\]/g, '\\$&')}"` : value);

export function optionOf(line: number, name: string, value?: string): Option {
  const flag = `--${name}`;
  return {
    line,
    flag,
    value: value ?? '',
    option: value === undefined ? quoted(flag) : `${quoted(flag)}=${quoted(value)}`,
  };
}

const separators = /^(?:hetjob|packjob)$/i;

export function optionsIn(lines: readonly Line[]): Option[] {
  // sbatch joins all lines into one command line.
  const words = lines.flatMap(({ line, text }) =>
    splitWords({ line, text }, { escapes: 'everywhere', comments: 'anywhere' }).map((word) => ({ line, word })),
  );
  const options: Option[] = [];
  for (let i = 0; i < words.length; i++) {
    const { line, word } = words[i] ?? { line: 0, word: '' };
    const nextWord = () => {
      const next = words[++i];
      if (!next) throw needsValue(line, word);
      return next.word;
    };
    const unknownValue = () =>
      words[i + 1]?.line === line && !words[i + 1]?.word.startsWith('-') ? nextWord() : undefined;
    const [, typed, attached] = /^--([^=]+)(?:=(.*))?$/s.exec(word) ?? [];
    if (typed) {
      const name = inFull(line, typed);
      if (!name) options.push(optionOf(line, typed, attached ?? unknownValue()));
      else options.push(optionOf(line, name, attached ?? (withValue.includes(name) ? nextWord() : undefined)));
    } else if (/^-[^-]/.test(word)) {
      for (let at = 1; at < word.length; at++) {
        const name = longNames[word.charAt(at)];
        if (!name)
          throw new Mistake(
            line,
            `sbatch has no option ${shown(`-${word.charAt(at)}`)}. A long option begins with two hyphens. Example: --mem=4G`,
          );
        const rest = word.slice(at + 1) || undefined;
        const takesRest = withValue.includes(name) || name === 'no-kill';
        options.push(
          optionOf(line, name, withValue.includes(name) ? (rest ?? nextWord()) : takesRest ? rest : undefined),
        );
        if (takesRest) break;
      }
    } else if (separators.test(word)) {
      options.push({ line, flag: 'hetjob', value: '', option: word });
    } else {
      throw notAnOption(line, word, '#SBATCH --job-name="two words"');
    }
  }
  return options;
}
