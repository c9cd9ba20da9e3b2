/** How a job was submitted by hand, as far as its scheduler told while it still knew. Null is what it did not tell. */
export interface Submission {
  /** Where the submit command ran. Absolute. */
  folder: string | null;
  /** Absolute. Null for a script that came on stdin, or for a bare command. */
  scriptPath: string | null;
  /** The script as it was submitted, whatever has become of its file since. */
  script: string | null;
  /** The script's arguments. */
  args: string[] | null;
  /** Where `args` is null: what they are, unless one of them held a space. */
  likelyArgs?: string[];
  /** The words of the submit command, other than the script and its arguments. */
  options: string[] | null;
  /** The submit command as the scheduler prints it, where that has lost its quotes and the words are in doubt. */
  doubtfulLine: string | null;
  /** Where the job started. It may be known where `folder` is not, as after `sbatch --chdir`. */
  workFolder?: string;
  /** In place of a script, as with `qsub -b y`. `args` follow it. */
  command?: string;
  /** Where `options` is null: those that the scheduler did tell. There may have been others. */
  someOptions?: string[];
  /** To be in the submit command's environment, from which `options` pass them on (`-V`, `-v NAME`). */
  variables?: Record<string, string>;
  /** The names of further such variables. Their values look like secrets, and were not kept. */
  withheld?: string[];
}
