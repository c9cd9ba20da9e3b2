/** Reads a few directives, and lets bash say what the words that come of them mean. */
import { expect } from 'vitest';
import { noResources } from '../../server/model/run/run';
import { runProgram } from './programs';

export const M = 1024 ** 2;
export const G = 1024 ** 3;

/** Text that would act, or come apart, if a shell took it for more than text. It has no quote of either kind. */
export const awkward = 'a b;$(exit) `exit` *';

export function readerOf(dialect, environment) {
  /** Each line is a directive, unless it begins with `#` or `./`. */
  const script = (lines) => `#!/bin/bash\n${lines.replace(/^(?!\s*#|\.\/)/gm, () => `${dialect.prefix} `)}\n./run\n`;
  const read = (lines, defaults?) => dialect.read(script(lines), 'job.sh', defaults);

  /** What each word comes to in a job that is told this, and that really has the variables of `real`. */
  function evaluated(words, job = {}, real = environment) {
    const plain = { name: 'align', array: null, submitFolder: "'/sub mit'", elsewhere: null, ...job };
    const lines = [
      ...dialect.variables(plain).map(([name, word]) => (word === null ? `unset ${name}` : `export ${name}=${word}`)),
      `printf '%s\\0' ${words.join(' ')}`,
    ];
    const env = { PATH: process.env.PATH, HOME: '/home/ann', USER: 'ann', HOSTNAME: 'n1.site', ...real };
    return runProgram('bash', ['-euc', lines.join('\n')], { env, encoding: 'utf8', stdio: ['ignore', 'pipe', 'pipe'] })
      .split('\0')
      .slice(0, -1);
  }

  const arrayAt = (task) => (task === undefined ? null : { task: `${task}`, first: 3, last: 20, step: 2, count: 9 });

  return {
    read,
    options: (lines, defaults?) => read(lines, defaults).passedOn.map(({ option }) => option),
    /** What the portable directives ask for in all. */
    asked(lines) {
      const asks = read(lines).passedOn.flatMap((one) => (one.isPortable ? Object.entries(one.asks) : []));
      return Object.fromEntries(asks.filter(([, amount]) => amount !== null));
    },
    /** As paths, with `>>` before one that is appended to and `[name]` after one that may be a folder. */
    places(lines, task?) {
      const { start, input, output, errors } = read(lines).places(task !== undefined);
      const wordOf = (stream) => {
        if (!stream?.path) return `'${stream}'`;
        return `${stream.appends ? "'>>'" : ''}${stream.path}${stream.inFolder ? `' ['${stream.inFolder}']'` : ''}`;
      };
      const seen = evaluated([start, wordOf(output), wordOf(errors), input ?? 'null'], { array: arrayAt(task) });
      expect(seen, 'each path is one word').toHaveLength(4);
      return { start: seen[0], output: seen[1], errors: seen[2], input: seen[3] };
    },
    /** The values of these variables, with `-` for one that is not set. With `resources`, on another scheduler. */
    sees(names, task?, resources?) {
      const elsewhere = resources ? { jobId: '55', resources: { ...noResources, ...resources } } : null;
      const words = names.split(' ').map((name) => `"\${${name}--}"`);
      return evaluated(words, { array: arrayAt(task), elsewhere }, elsewhere ? {} : environment).join('|');
    },
  };
}
