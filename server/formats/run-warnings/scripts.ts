/** Warnings about `command` and `setup`. */
import { groupBy } from '../../model/lists';
import { inputsVariable, ownVariables, variableNames } from '../../model/run/axes';
import { nearest } from '../../model/text';
import { placeholdersIn, type Reading, shown, variableOf } from './reading';
import type { Piece } from '../shell-text';

const directive = /^#(?:SBATCH|BSUB|PBS|\$)\s+-/;
const mostOfAScript = 10;

/** The file's own lines are searched, since YAML drops those outside a block as comments. */
export function directiveWarnings({ name, text, pieces }: Reading): string[] {
  // One in quotes or a here-document is for a job that the command submits itself.
  const quoted = [...pieces.setup, ...pieces.command].filter(({ kind }) => kind === 'single' || kind === 'double');
  const passedOn = new Set(quoted.flatMap((piece) => piece.text.split('\n').map((line) => line.trim())));
  const [first, ...others] = text
    .split(/\r\n?|\n/)
    .map((line, i) => ({ line: line.trim(), number: i + 1 }))
    .filter(
      ({ line }) => directive.test(line) && !passedOn.has(line) && !passedOn.has(line.replace(/['"][^'"]*$/, '')),
    );
  if (!first) return [];
  return [
    `${name}:${first.number}: the scheduler never sees ${shown(first.line)}${others.length > 0 ? ` and ${others.length} more` : ''}, ` +
      'since chunkwatch writes the job script. Give a batch script as "script" in place of "command", or ask in "resources". ' +
      'Example: resources: {memory: 4G, time: 2h}',
  ];
}

/** Braces mean something else to these programs, and in quoted text that calls functions, as R and Python do. */
const isOtherLanguage = ({ kind, text, command }: Piece) =>
  /\b(?:[gmn]?awk|[jy]q|xargs|parallel|rush)\b/.test(`${command} ${text}`) ||
  (kind !== 'code' && /(?<!\$)\(/.test(text));

/** Each problem, with an index in the script where it is found. */
type Problems = [problem: string, index: number][];

function unfilled({ axes }: Reading, pieces: readonly Piece[]): Problems {
  return pieces
    .filter((piece) => piece.kind !== 'comment' && !isOtherLanguage(piece))
    .flatMap(
      (piece): Problems =>
        placeholdersIn(piece.text, axes).map(({ typed, axis, index }) => [
          `${typed} is not filled in here. Write \${${variableOf(axis)}}, outside single quotes.`,
          piece.index + index,
        ]),
    );
}

const noBreakSpaces = (_: Reading, pieces: readonly Piece[]): Problems =>
  pieces
    .filter(({ kind, text }) => kind === 'code' && text.includes('\u00a0'))
    .map(({ text, index }) => [
      'a no-break space, as in text from a web page, does not part words. Type a plain space.',
      index + text.indexOf('\u00a0'),
    ]);

function likelyMeant(name: string, known: readonly string[]): string | null {
  const [stem] = known.filter((one) => name.startsWith(`${one}_`)).sort((a, b) => b.length - a.length);
  if (stem) return `\${${stem}}${name.slice(stem.length)}`;
  const own = (variable: string) => variable.slice('CHUNK_'.length);
  const guess = nearest(own(name), known.map(own));
  return guess && `$CHUNK_${guess}`;
}

function unset({ axes, keys, spec }: Reading, pieces: readonly Piece[]): Problems {
  const known = [...axes.flatMap(variableNames), ...ownVariables, ...(spec.step?.after.length ? [inputsVariable] : [])];
  const scripts = `${spec.setupOnce ?? ''}\n${spec.setup}\n${spec.command}`;
  // A name with no $ before it is being set, and one with a default may be unset.
  const setHere = new Set(scripts.match(/(?<![\w${])CHUNK_\w+|(?<=\$\{)CHUNK_\w+(?=:?[-=+])/g));
  const readsAFile = /(?:^|[;&|])[ \t]*(?:source|\.)[ \t]/m.test(scripts);
  const used = pieces
    .filter(({ kind }) => kind === 'code' || kind === 'double')
    .flatMap((piece) =>
      [...piece.text.matchAll(/(?<=(?<!\\)\$\{?)CHUNK_\w+/g)].map(({ 0: name, index }) => ({
        name,
        at: piece.index + index,
      })),
    );
  return used
    .filter(({ name }) => !known.includes(name) && !setHere.has(name))
    .flatMap(({ name, at }): Problems => {
      const guess = likelyMeant(name, known);
      if (!guess && readsAFile) return [];
      const axis = name.slice('CHUNK_'.length).toLowerCase();
      const example = keys.each ? `This step has only what "each" names.` : `Example: axes: {${axis}: [a, b]}`;
      const advice = guess ? `Did you mean ${guess}?` : example;
      return [[`$${name} is not set by any axis or column, so it will be empty. ${advice}`, at]];
    });
}

export function scriptWarnings(reading: Reading): string[] {
  return (['setup', 'command'] as const).flatMap((key) => {
    const problems = [unfilled, unset, noBreakSpaces].flatMap((find) => find(reading, reading.pieces[key]));
    return [...groupBy(problems, ([problem]) => problem)]
      .slice(0, mostOfAScript)
      .flatMap(([problem, [first]]) => reading.keys[key]?.say(problem, first?.[1]) ?? []);
  });
}
