/** LSF keeps no script that a user can read, but the report in a job's output quotes a short one whole. */
import { type Job, jobLabel } from '../../model/cluster/job';
import { pathOf } from '../../model/cluster/log-paths';
import { asScript, type Origin } from '../../model/cluster/origin';
import { quote } from '../../model/text';
import type { Exec } from '../scheduler';

const quotation = /^# LSBATCH: User input\n([\s\S]*?\n)\n?-{60}\n\n(?=Successfully|Exited|TERM_)/m;

/** `report` begins at its subject. Null for a script that it cuts short. */
export function scriptIn(report: string): string | null {
  const [own = ''] = report.split(/\nSubject: Job /);
  const script = quotation.exec(own)?.[1];
  return script === undefined || /^\(\.\.\. more \.\.\.\)$/m.test(script) ? null : asScript(script);
}

export async function recallScript(exec: Exec, job: Job, { logs, script, command }: Origin): Promise<Origin | null> {
  const path = logs?.[0] && pathOf(logs[0].path, job);
  if (!path || (script ?? command) || job.state !== 'ended') return null;
  const subject = quote(`Subject: Job ${jobLabel(job)}: <${job.name}`);
  const file = quote(path);
  const { stdout } = await exec(`[ ! -f ${file} ] || grep -a -F -m 1 -A 200 ${subject} ${file} | head -c 100000`);
  const found = scriptIn(stdout);
  return found === null ? null : { script: found };
}
