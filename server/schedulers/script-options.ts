/** Sorts the options of a batch script into those that chunkwatch takes over, refuses, or passes on. */
import type { Asked, PassedOn, Remark } from '../model/run/directives';
import { leftoverIn, Mistake, shown } from './script-lines';

export interface Option {
  line: number;
  /** With its dashes, and in full. */
  flag: string;
  /** Empty where it has none. */
  value: string;
  /** As it is passed on. */
  option: string;
}

export const lastOf = (options: readonly Option[], ...flags: string[]) =>
  options.findLast(({ flag }) => flags.includes(flag));

export const remark = ({ line, option }: Option, why: string): Remark => ({ line, option, why });

/** What an option means to a run file. */
export type Meaning = Omit<PassedOn, 'line' | 'option'>;

export const ofThisSite = (asks: Asked = {}): Meaning => ({ asks, isPortable: false });

/** Portable, unless the amount cannot be told. */
export const anywhere = (asks: Asked): Meaning => ({
  asks,
  isPortable: Object.values(asks).some((amount) => amount !== null),
});

/** A limit on memory gives way to either of a run file's keys. */
export const memoryLimit = (bytes: number | null): Asked => ({ memoryBytes: bytes, memoryHardBytes: null });

/** For a way to ask for memory that a site may insist on. */
export const scaling = (meaning: Meaning, hasFigure: boolean): Meaning => ({ ...meaning, scales: hasFigure });

export const countOf = (text: string | undefined) => (/^\d{1,9}$/.test(text ?? '') && Number(text)) || null;

interface Sorting {
  /** Those that chunkwatch takes over, or that only change what the submit command prints. */
  isTaken(option: Option): boolean;
  refusalOf(option: Option): string | null;
  meaningOf(option: Option): Meaning;
}

const mostCharacters = 10_000;
const tooLong = `the directives are over the limit of ${mostCharacters.toLocaleString('en')} characters. Set long variables in the script itself.`;

const amounts = ['cores', 'tasks', 'nodes', 'memoryBytes', 'timeSeconds'] as const;

export const needsAmount = ({ line, option }: Option) =>
  new Mistake(line, `${shown(option)} needs an amount. Write a number in it, or take it out.`);

/** As in `--time=HH:MM:SS`. Whatever has a digit is left for the scheduler to judge. */
function lacksAmount({ value }: Option, { asks }: Meaning): boolean {
  const isUntold = amounts.some((key) => key in asks) && Object.values(asks).every((amount) => amount === null);
  return isUntold && !/\d|infinit|unlimited/i.test(value);
}

export function sortOptions(options: readonly Option[], sorting: Sorting) {
  const passedOn: PassedOn[] = [];
  const refused: Remark[] = [];
  let characters = 0;
  for (const each of options) {
    characters += sorting.isTaken(each) ? 0 : each.option.length;
    if (characters > mostCharacters) throw new Mistake(each.line, tooLong);
    const why = sorting.refusalOf(each);
    if (why) refused.push(remark(each, why));
    if (why || sorting.isTaken(each)) continue;
    const meaning = sorting.meaningOf(each);
    if (lacksAmount(each, meaning)) throw needsAmount(each);
    passedOn.push({ line: each.line, option: each.option, ...meaning });
  }
  return { passedOn, refused };
}

/** Why an option is refused, where that is the same on every scheduler. */
export const reasons = {
  waits: 'It makes the submission wait until the job has ended. Take it out, and use chunkwatch wait.',
  submitsNothing: 'With it nothing is submitted. Take it out. To see what would be sent, use --dry-run.',
  holds: 'Every retry would be held too. Take it out, and use chunkwatch hold once the run has started.',
  interactive: 'An interactive job needs a terminal, and a run has none. Take it out.',
  pairsTasks:
    'It pairs the tasks of two arrays by their numbers, which a retry need not keep. Wait for the whole of the other job instead.',
  otherUser: "chunkwatch follows only your own jobs, and this makes them another user's. Take it out.",
  relativeFile: 'chunkwatch submits from a folder of its own, where this file is not found. Give its absolute path.',
};

export const needsValue = (line: number, flag: string) =>
  new Mistake(line, `${shown(flag)} needs a value. Give it one, or take it out.`);

/**
 * No shell sees a directive, so a variable in it stays as it is typed, as does a placeholder. `known` matches what the
 * scheduler fills in.
 */
export function unexpanded(options: readonly Option[], label: string, known?: RegExp): Remark[] {
  return options.flatMap((option) => {
    const leftover = leftoverIn(` ${option.value}`);
    if (leftover) return remark(option, leftover);
    const variable = /\$(?:\{\w+\}|[A-Za-z_]\w*|\()/.exec(known ? option.value.replace(known, '') : option.value);
    if (!variable) return [];
    return remark(
      option,
      `${label} does not fill in ${variable[0]} here, so it stays as it is typed. Write out what is meant.`,
    );
  });
}

export const inLineOrder = (remarks: readonly Remark[]) => remarks.toSorted((a, b) => a.line - b.line);
