/** What schedulers write into a job's own log. It tells how the job ended, and never why its program failed. */

const noticeLines = [
  /^(?:\[[\d:.T-]+\] ?)?(?:slurmstepd[\w.-]*: )?error: (?:\*\*\* (?:JOB|STEP) |Detected \d+ oom[-_]kill).*/,
  /^slurmstepd[\w.-]*: (?!error: execve).*/,
  /^srun: (?:error: \S+ tasks? [\d,-]+: |error: Timed out waiting|Job step aborted|(?:Force )?Terminat|launch\/|forcing job|got SIGCONT).*/,
  /^=>> PBS: .*/,
  /^Cgroup mem(?:sw)? limit exceeded.*/,
  // Grid Engine starts a script in csh on many sites.
  /^Warning: no access to tty .*/,
  /^Thus no job control in this shell\./,
];

const anyNotice = new RegExp(noticeLines.map(({ source }) => source).join('|'), 'gm');

function after(text: string, words: string): string {
  const at = text.lastIndexOf(words);
  return at < 0 ? text : text.slice(at + words.length);
}

/** LSF puts its report, which quotes the script, before or after the output. An earlier job's may come before both. */
function withoutLsfReport(text: string): string {
  const above = 'The output (if any) is above this job summary.';
  const rest = after(text, 'The output (if any) follows:').replace(
    /^PS:\s+(?:Read file <|Fail to open |Unable to ).*/gm,
    '',
  );
  if (!rest.includes(above)) return rest;
  const report = rest.lastIndexOf('Sender: LSF System');
  return after(rest.slice(0, Math.max(0, report)), above).replace(/^-{20,}\s*$(?![^])/m, '');
}

/** Of the end of a log, what the job itself wrote. */
export const withoutNotices = (text: string) => withoutLsfReport(text).replace(anyNotice, '');
