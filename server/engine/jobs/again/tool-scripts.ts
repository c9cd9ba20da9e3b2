/** Scripts that a tool wrote for one submission, and that fail in any other. */

export function warningOfTool(script: string | null): string | false {
  if (script?.includes(' -m submitit.core._submit '))
    return "As a new job it will fail, since submitit finds the function by the job's id. Submit it again from Python.";
  if (/ -m snakemake .* --wait-for-files/.test(script ?? ''))
    return 'It will fail if Snakemake has ended, since it waits for a folder that is then deleted. Run Snakemake again.';
  return false;
}
