/** What a further try is made from: what was captured, what the user supplies, and what is to be said of the gaps. */
import { posix } from 'node:path';
import { absoluteFolder } from '../../../hosts/user-files';
import type { AgainChoice } from '../../../model/api/again-views';
import type { KnownJob } from '../../../model/cluster/known-job';
import { asScript, maxScriptBytes } from '../../../model/cluster/origin';
import type { Basis } from '../../../model/cluster/rerun';
import type { Submission } from '../../../model/cluster/submission';
import { badInput } from '../../../model/errors';
import { toRanges } from '../../../model/ranges';
import { firstFew } from '../../../model/text';
import { arrayOf } from '../../../schedulers/again';
import type { AgainRules } from '../../../schedulers/again/rules';
import { untoldVariables } from '../../../schedulers/again/variables';
import type { Site } from './site';

const unknown: Submission = {
  folder: null,
  scriptPath: null,
  script: null,
  args: null,
  options: null,
  doubtfulLine: null,
};

/** For a first try the array is left null, since its script may yet have to be supplied. */
export async function capturedOf(site: Site, job: KnownJob): Promise<Basis> {
  return site.store.reruns.of(job)?.basis ?? { submission: (await site.submissionOf(job)) ?? unknown, array: null };
}

export function firstArray(site: Site, rules: AgainRules, job: KnownJob, submission: Submission): Basis['array'] {
  if (job.task === null) return null;
  const known = site.store.withId(job.id).flatMap(({ name, task }) => (name === job.name ? (task ?? []) : []));
  const ascending = known.sort((a, b) => a - b);
  const array = arrayOf(rules, submission.script, submission.options ?? submission.someOptions ?? [], ascending);
  return { ...array, tasks: toRanges(array.tasks) };
}

/** Why it must not be sent as it is: a guess here would do other work, and count as the failed job's. */
export function whatIsMissing(submission: Submission): string | null {
  const { script, command, scriptPath, args, likelyArgs, folder, workFolder } = submission;
  const file = scriptPath ? ` It was ${scriptPath}, which may have changed since.` : '';
  if (!(script ?? command)) return `Its script could not be captured.${file}`;
  if (!(args ?? likelyArgs)) return "Its script's arguments could not be captured.";
  return (folder ?? workFolder) ? null : 'The folder that it was submitted from could not be captured.';
}

/** Without its value the job may do other work and succeed, so this too is asked before anything is sent. */
export function lostVariables(rules: AgainRules, submission: Submission, ofLogin: ReadonlySet<string>): string | null {
  const lost = untoldVariables(rules, submission).filter((name) => !ofLogin.has(name));
  if (lost.length === 0) return null;
  const names = firstFew(
    lost.map((name) => `$${name}`),
    5,
  ).join(', ');
  return `The script reads ${names}, which neither it nor a login sets. If the value came from your shell, write it into the script. If from a module or the site, the script is right as it is.`;
}

/** `path` may begin with the cluster's name, and then begins at the home folder, as it does for `submit`. */
async function absolutePath(site: Site, path: string, folder: string | null): Promise<string> {
  const own = path.startsWith(`${site.name}:`) ? path.slice(site.name.length + 1) : path;
  if (own.startsWith('/')) return posix.normalize(own);
  if (folder && own === path && !own.startsWith('~/')) return posix.join(folder, own);
  return posix.join(await absoluteFolder(site.host, '~', 'Your home folder'), own.replace(/^~\//, ''));
}

/** `submission`, with the user's script. */
export async function withScript(site: Site, submission: Submission, path: string, choice: AgainChoice) {
  const folder = submission.folder ?? submission.workFolder ?? null;
  const scriptPath = await absolutePath(site, path, folder);
  const there = (await site.files.read([scriptPath], maxScriptBytes + 1)).get(scriptPath)?.text;
  const text = choice.scriptText ?? there;
  if (text === undefined) throw badInput(`There is no file ${scriptPath} on ${site.name} that can be read.`);
  const script = asScript(text);
  if (!script) throw badInput(`${scriptPath} is no script: it is empty, is not text, or is over 256 kB.`);
  const isThere = text === there;
  const place = folder ?? (isThere ? posix.dirname(scriptPath) : null);
  if (!place)
    throw badInput(`The job's folder is not known, so name a script that lies in it, as in ${site.name}:sim/job.sh.`);
  const supplied: Submission = { ...submission, script, command: undefined, scriptPath: isThere ? scriptPath : null };
  return folder ? supplied : { ...supplied, workFolder: place };
}

/** What the user should check before agreeing. `captured` is without what the user has supplied. */
export function doubtsAbout(captured: Submission, sent: Submission, choice: AgainChoice): string[] {
  const { args, likelyArgs, options, doubtfulLine, withheld, folder, workFolder } = captured;
  const doubts: string[] = [];
  if (doubtfulLine && !(options && choice.args))
    doubts.push(`The scheduler kept the first command without its quotes. Compare it with this one: ${doubtfulLine}`);
  if (!options) doubts.push('Not all options of the first command are known, so this one may lack some.');
  if (!(args ?? likelyArgs ?? choice.args)) doubts.push('If the script took arguments, give them too.');
  if (!(folder ?? workFolder))
    doubts.push(`The first folder is not known. The job starts in ${sent.workFolder ?? "its script's"}.`);
  if (withheld)
    doubts.push(
      `${withheld.join(' and ')} looked secret, and was not kept. The job gets it only if your login sets it.`,
    );
  return doubts;
}
