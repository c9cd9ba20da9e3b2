/** What differs between schedulers when a job that was submitted by hand is submitted again. */
import type { ScriptArray } from '../../model/run/script';
import type { Line, LineRules } from '../script-lines';
import type { Option } from '../script-options';

/** The tasks of one new array. */
export interface Piece {
  tasks: number[];
  throttle: number | null;
}

export interface AgainRules {
  program: string;
  lineRules: LineRules;
  optionsIn(lines: readonly Line[]): Option[];
  /** For a command line, where that is not the flag and then its value. */
  wordsOf?(option: Option): string[] | undefined;
  /** It made the first try wait, as a hold or a dependency does, and so is left out of the next. */
  isSpent(option: Option): boolean;
  /** Those for the name and the array, and those that keep the job's id from being printed. */
  isReplaced(option: Option): boolean;
  /** The flags that ask for memory or time, or for the cores by which memory is counted. */
  sizeFlags: readonly string[];
  arrayOf(options: readonly Option[]): ScriptArray | null;
  /** Parts the tasks into arrays that the scheduler takes. */
  split(tasks: readonly number[], original: ScriptArray): number[][];
  /** The words that give the job its name and tasks. `piece` is null for a plain job. */
  naming(name: string, piece: Piece | null, original: ScriptArray | null): string[];
  /** What a task is told of its whole array. */
  arrayVariables(array: Omit<ScriptArray, 'throttle'>): Record<string, number>;
  /** Whether the job gets the variables of the shell that submits it. */
  takesEnvironment(options: readonly Option[]): boolean;
  /** Whether the scheduler shows the values of those, so that they are captured. */
  tellsVariables: boolean;
  /** The flag that says where the job starts. */
  startFlag: string | null;
  /** The flag that names the shell which runs the script. */
  shellFlag: string | null;
  /** The end of the command, in bash. `isScript` is false for a bare command. */
  ending(path: string, args: readonly string[], isScript: boolean): string;
}
