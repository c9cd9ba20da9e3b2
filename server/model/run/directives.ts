/** What the directives of a batch script ask for, and how each scheduler reads them. */
import type { Resources } from './run';
import type { Places, ScriptArray } from './script';

/** One option, wherever on its line it stood. */
export interface Directive {
  /** From 1. Zero for one of the site's or the user's default options. */
  line: number;
  /** In the scheduler's own words, quoted so that it can stand alone after the prefix: `--mem=4G`, `-l h_rt=600`. */
  option: string;
}

/** What a directive can ask for in the words of a run file. */
export type Asked = Partial<Omit<Resources, 'extra' | 'inExtra' | 'scalesExtra'>>;

export interface PassedOn extends Directive {
  /**
   * Has a key for each resource that it is about, even where the amount cannot be told, as with `--mem=0`; that is then
   * null. Memory is per node, however the directive counts it.
   */
  asks: Asked;
  /** `asks` says all that it means, in words that hold on any site. A queue's or an account's name does not. */
  isPortable: boolean;
  /** A run file's `memory` changes its figure, as a retry does, and does not take its place. */
  scales?: boolean;
  /** Where it asks for several things at once: the option that is left without these, if any is. */
  without?(keys: readonly (keyof Asked)[]): string | null;
}

export interface Remark extends Directive {
  /** A sentence that says what is the matter, and what to do. */
  why: string;
}

export interface Directives {
  name: string | null;
  array: ScriptArray | null;
  /** The command that the script's path is added to, as words. */
  interpreter: string[];
  /** All but those for the name, the array, the places and the interpreter, in their order. */
  passedOn: PassedOn[];
  /** What cannot be honoured, so that the script must not be sent. */
  refused: Remark[];
  /** What looks like a directive, and a plain submission would not heed either. */
  unheeded: Remark[];
  /** A run file may make an array of a script that has none, so that is told from outside. */
  places(isArray: boolean): Places;
}

/** What a job would have seen, had it been submitted plainly. */
export interface PlainJob {
  /** Null leaves the job's real name. */
  name: string | null;
  /** Null for a job that is no array. `task` is a bash word. */
  array: { task: string; first: number; last: number; step: number; count: number } | null;
  /** A bash word. */
  submitFolder: string;
  /** Given where another scheduler runs the job, so that none of this one's variables are set. The id is a bash word. */
  elsewhere: { jobId: string; resources: Resources } | null;
}

/** How one scheduler reads a script, and what it tells the job. */
export interface ScriptDialect {
  label: string;
  /** `#SBATCH` */
  prefix: string;
  /** Whether the scheduler would find a directive in it that is its own. */
  recognises(text: string): boolean;
  /**
   * `text` has LF line ends. `defaults` is the text of the default request files, on a scheduler that has such. Throws
   * bad input that begins with `file:line:` for what the scheduler itself would refuse.
   */
  read(text: string, file: string, defaults?: string): Directives;
  /** The name of a job that has no directive for it, from the name of its file. */
  defaultName(file: string): string;
  /** Holds the task's number. */
  taskVariable: string;
  /** To be exported in this order. Each value is one bash word, and null unsets. */
  variables(job: PlainJob): [name: string, word: string | null][];
}
