/** Works out the commands that run jobs again. It submits nothing, and writes only copies of scripts, in the work folder. */
import { createHash } from 'node:crypto';
import { posix } from 'node:path';
import { upload } from '../../../hosts/upload';
import type { AgainChoice, AgainStep } from '../../../model/api/again-views';
import { isDefaultName } from '../../../model/cluster/families';
import { isInQueue, type KnownJob, outcomeOfJob } from '../../../model/cluster/known-job';
import { maxScriptBytes } from '../../../model/cluster/origin';
import type { Basis } from '../../../model/cluster/rerun';
import type { Submission } from '../../../model/cluster/submission';
import { badInput } from '../../../model/errors';
import { groupBy } from '../../../model/lists';
import { formatRanges, numbersIn } from '../../../model/ranges';
import type { Request } from '../../../model/run/resources';
import { firstFew } from '../../../model/text';
import { type Draft, draft } from '../../../schedulers/again';
import type { AgainRules } from '../../../schedulers/again/rules';
import type { Scheduler } from '../../../schedulers/scheduler';
import type { Wish } from '../../../sources/source';
import { capturedOf, doubtsAbout, firstArray, lostVariables, whatIsMissing, withScript } from './basis';
import { ownFolder, type Site } from './site';
import { warningOfTool } from './tool-scripts';

/** Jobs or arrays in one plan. Each may cost a call to the scheduler, and the user must read its command. */
export const mostSteps = 500;

/** One command, and the jobs that it runs again. */
export interface Sending {
  command: string;
  jobs: KnownJob[];
  path: string;
  basis: Basis;
}

/** For one job, or the chosen tasks of one array. */
export interface Step {
  view: Omit<AgainStep, 'requeue'>;
  jobs: KnownJob[];
  sendings: Sending[];
}

interface Prepared extends Basis {
  job: KnownJob;
  jobs: KnownJob[];
  missing: string | null;
  doubts: string[];
}

const digest = (value: unknown) => createHash('sha256').update(JSON.stringify(value)).digest('hex').slice(0, 16);

/** A supplied script is for the jobs that lack one, or else for all. Either way they must have had the same. */
function takersOfScript(all: readonly Prepared[]): Prepared[] {
  const lacking = all.filter(({ missing }) => missing);
  const takers = lacking.length > 0 ? lacking : [...all];
  const files = new Set(takers.flatMap(({ submission }) => submission.scriptPath ?? submission.script ?? []));
  if (files.size > 1) throw badInput('These jobs had different scripts. Choose those of one script, and give it then.');
  if (takers.length > 1 && takers.some(({ submission }) => !(submission.args ?? submission.likelyArgs)))
    throw badInput('The arguments of these jobs are not known, so all would do the same work. Choose one at a time.');
  return takers;
}

async function prepare(site: Site, rules: AgainRules, groups: readonly KnownJob[][], choice: AgainChoice) {
  const ofLogin = new Set((await site.host.runLoggedIn('compgen -v')).stdout.split('\n'));
  const lacking = (submission: Submission) => whatIsMissing(submission) ?? lostVariables(rules, submission, ofLogin);
  const all: Prepared[] = [];
  for (const jobs of groups) {
    const [job] = jobs;
    if (!job) continue;
    const basis = await capturedOf(site, job);
    all.push({ ...basis, job, jobs, missing: lacking(basis.submission), doubts: [] });
  }
  if (choice.args && all.length > 1)
    throw badInput('Arguments can be given for one job or array at a time, or all would do the same work.');
  const takers = new Set(choice.script === undefined ? [] : takersOfScript(all));
  for (const one of all) {
    const captured = one.submission;
    if (choice.args) one.submission = { ...captured, args: choice.args };
    one.missing = takers.has(one) ? null : lacking(one.submission);
    if (choice.script && takers.has(one))
      one.submission = await withScript(site, one.submission, choice.script, choice);
    one.array ??= firstArray(site, rules, one.job, captured.script ? captured : one.submission);
    const stillLost = takers.has(one) && lostVariables(rules, one.submission, ofLogin);
    one.doubts = [...doubtsAbout(captured, one.submission, choice), ...(stillLost ? [stillLost] : [])];
  }
  return all;
}

function draftOf(scheduler: Scheduler, rules: AgainRules, one: Prepared, request: Request): Draft {
  const { folder, workFolder = null, script, options, someOptions, args, likelyArgs, variables = {} } = one.submission;
  const recipe = {
    name: one.job.name,
    folder: folder ?? workFolder ?? 'FOLDER',
    startFolder: folder ? null : workFolder,
    options: options ?? someOptions ?? [],
    script,
    args: args ?? likelyArgs ?? [],
    variables,
  };
  const again = one.jobs.flatMap(({ task }) => task ?? []).sort((a, b) => a - b);
  const tasks = one.array && { again, original: { ...one.array, tasks: [...numbersIn(one.array.tasks)] } };
  return draft(scheduler, rules, recipe, { tasks, request });
}

/** `now` is the text of its file. */
function whichVersion({ script, scriptPath }: Submission, now: string | undefined, { changes }: Draft): string[] {
  const said: string[] = [];
  if (script && scriptPath && now === undefined) said.push(`${scriptPath} is gone. A copy of it, as it was, is sent.`);
  else if (script && scriptPath && now !== script)
    said.push(`${scriptPath} has changed since. The earlier version is sent, unless you give the file as the script.`);
  else if (script && !scriptPath) said.push('The script has no file of its own on the cluster, so a copy is sent.');
  if (changes.length > 0) said.push(`A copy of the script is sent, which ${changes.join(', and ')}.`);
  return said;
}

/** The user may have pasted the command, or submitted the work anew in some other way. */
function laterNamesakes(site: Site, { job, jobs, submission }: Prepared, namesakes: readonly KnownJob[]): string[] {
  if (job.task === null && isDefaultName(job.name)) return [];
  const endedAt = new Map(jobs.map((one) => [one.task, one.endedAt ?? one.submittedAt ?? Infinity]));
  const later = namesakes.filter(
    (other) =>
      other.id !== job.id &&
      !other.earlierIds &&
      (other.submittedAt ?? 0) >= (endedAt.get(other.task) ?? Infinity) &&
      (isInQueue(other) || outcomeOfJob(other).state === 'done'),
  );
  const argsOf = ({ args, likelyArgs }: Partial<Submission> = {}) => (args ?? likelyArgs)?.join(' ');
  const isAlike = (id: string) =>
    [undefined, argsOf(submission)].includes(argsOf(site.store.origins.get({ ...job, id })));
  const ids = [...new Set(later.map(({ id }) => id))].filter(isAlike);
  if (ids.length === 0) return [];
  return [
    `A job of this name was submitted since (${firstFew(ids, 3).join(', ')}). It may be doing this work already.`,
  ];
}

function warningsFor(site: Site, one: Prepared, made: Draft): string[] {
  const { job, jobs } = one;
  const wasLost = site.store.reruns
    .inState('lost')
    .some(({ follows, name }) => follows === job.id && name === job.name);
  return [
    warningOfTool(one.submission.script),
    wasLost && 'An earlier command to run it again gave no answer, and no job has shown. Check that it has not run.',
    jobs.some(isInQueue) && 'The first job is still in the queue, in error. It is deleted before this one is sent.',
    made.dropped.length > 0 && `It does not wait as the first did: ${made.dropped.join(', ')} is left out.`,
    ...made.warnings,
    made.takesEnvironment && 'It gets the variables of a fresh login, and not those of the shell that first sent it.',
  ].filter((warning) => warning !== false);
}

/** `groups` are the chosen tasks of each array, or one plain job. */
export async function planSteps(
  site: Site,
  scheduler: Scheduler,
  rules: AgainRules,
  groups: readonly KnownJob[][],
  wish: Wish,
): Promise<Step[]> {
  if (groups.length === 0) return [];
  const all = await prepare(site, rules, groups, wish.choice ?? {});
  const paths = new Set(all.flatMap(({ submission }) => submission.scriptPath ?? []));
  const files = await site.files.read([...paths], maxScriptBytes + 1);
  const folder = await ownFolder(site);
  const names = groupBy(all, ({ job }) => job.name).keys();
  const namesakes = new Map([...names].map((name) => [name, site.store.named(name)]));
  const copies = new Map<string, string>();

  const steps = all.map((one): Step => {
    const { job, jobs, submission, array, missing } = one;
    const made = draftOf(scheduler, rules, one, wish);
    const now = files.get(submission.scriptPath ?? '')?.text;
    let path = submission.command ?? submission.scriptPath ?? 'SCRIPT';
    if (made.script !== null && made.script !== now) {
      const copy = `${digest(made.script)}/${posix.basename(submission.scriptPath ?? 'job.sh')}`;
      copies.set(copy, made.script);
      path = `${folder}/${copy}`;
    }
    const args = submission.args ?? submission.likelyArgs ?? [];
    const basis = { array, submission: { ...submission, args, options: made.options, doubtfulLine: null } };
    const sendings = made.pieces.map((piece) => {
      const tasks = new Set<number | null>(piece?.tasks ?? [null]);
      const command = made.command(piece, path, !submission.command);
      return { command, path, basis, jobs: jobs.filter(({ task }) => tasks.has(task)) };
    });
    const shown = {
      cluster: site.name,
      name: job.name,
      id: job.id,
      tasks: array && formatRanges(jobs.flatMap(({ task }) => task ?? []).sort((a, b) => a - b)),
      count: jobs.length,
      commands: sendings.map(({ command }) => command),
      missing,
      warnings: [
        ...laterNamesakes(site, one, namesakes.get(job.name) ?? []),
        ...whichVersion(submission, now, made),
        ...one.doubts,
        ...warningsFor(site, one, made),
      ],
    };
    // A job that is requeued and fails again keeps its id, and is no longer the failure that was agreed on.
    const key = digest([shown, made.script, jobs.map(({ startedAt }) => startedAt)]);
    return { view: { key, ...shown }, jobs, sendings };
  });
  const entries = [...copies].map(([to, text]) => ({ to, text }));
  if (entries.length > 0) await upload(site.host, folder, entries);
  return steps;
}
