/** Takes a corrected run file for every chunk that has not started, and adds its new chunks and steps. */
import { isDeepStrictEqual } from 'node:util';
import { type LiveAttempt, watching } from '../../model/attempt/attempt';
import { isInQueue } from '../../model/cluster/known-job';
import { badInput } from '../../model/errors';
import { runIdIn } from '../../model/run/batches';
import { changedUploads } from '../../model/run/changes';
import type { Run, RunSpec } from '../../model/run/run';
import { stepNameOf } from '../../model/steps/names';
import { stepFolder } from '../../model/steps/folders';
import { originOf } from '../../sources/native/origin';
import { distinctUploads } from '../../sources/native/stage';
import type { Cluster } from '../clusters/cluster';
import { type Change, changing } from '../runs/change';
import type { Runs } from '../runs/registry';
import type { TrackedRun } from '../runs/tracked-run';
import type { Whole } from '../steps/whole';
import type { CorrectionPlan, StepCorrection } from './correction';
import { launched } from './driver';
import { withdrawOutdated } from './retries';

/** What the file or its table now asks for a chunk replaces what retries had raised. */
function requestsAfter(tracked: TrackedRun, spec: RunSpec): Change['requests'] {
  return new Map(
    [...tracked.requests].map(([chunk, own]) => {
      const [was, is] = [tracked.typedResourcesOf(chunk), tracked.typedResourcesOf(chunk, spec)];
      const kept = (resource: keyof typeof own) => (is[resource] === was[resource] ? (own[resource] ?? null) : null);
      const atOnce = kept('atOnce') ?? undefined;
      return [chunk, { memoryBytes: kept('memoryBytes'), timeSeconds: kept('timeSeconds'), atOnce }];
    }),
  );
}

/** Every step gets the new version, so that any of their folders shows that there is one. */
function runAfter(
  runs: Runs,
  whole: Whole,
  { version, origin }: CorrectionPlan,
  { tracked, spec }: StepCorrection,
): Run {
  const { source, cluster, awaits } = whole.first.run;
  const folder = stepFolder(whole.folder, stepNameOf(spec));
  const run = tracked?.run ?? { ...runs.newRun({ source, cluster, folder, origin, spec }), awaits };
  return { ...run, spec, origin, version };
}

const isEmpty = ({ steps }: CorrectionPlan) => steps.every(({ changes }) => changes.length === 0);

/** `published` are the runs as their folder now has them. */
export function storeCorrection(
  runs: Runs,
  whole: Whole,
  plan: CorrectionPlan,
  published = plan.steps.map((step) => runAfter(runs, whole, plan, step)),
  rewritten: ReadonlySet<TrackedRun> = new Set(),
): void {
  if (isEmpty(plan)) return;
  const { version, origin } = plan;
  whole.relink(() => {
    for (const [i, { tracked, spec, changes, changesJobs }] of plan.steps.entries()) {
      const events: Change['events'] = changes.length > 0 ? [{ type: 'corrected', version, changes }] : [];
      if (!tracked) {
        runs.addTo(whole, published[i] as Run, () => ({ events }));
        continue;
      }
      const ofJobs = changesJobs
        ? { sameSince: null, guard: { ...tracked.run.guard, isArmed: true, message: null }, setupFailure: null }
        : { sameSince: tracked.run.sameSince ?? tracked.run.version };
      tracked.commit({
        run: { spec, origin, version, stall: null, ...ofJobs, ...(rewritten.has(tracked) && { recordedHolds: null }) },
        requests: requestsAfter(tracked, spec),
        events,
      });
    }
  });
}

/** A file that changes nothing may have caught up with a correction that it lacked. */
function noteFile(runs: Runs, whole: Whole, { origin }: CorrectionPlan): void {
  if (isDeepStrictEqual(origin, originOf(whole.first.run))) return;
  runs.commits.together(() => whole.members.forEach((tracked) => tracked.commit({ run: { origin } })));
}

/** With its folder, the record of what a relay has submitted is lost, and those chunks would run twice at once. */
async function refuseUnknownJobs({ run, arrays }: TrackedRun, cluster: Cluster): Promise<void> {
  await cluster.polled();
  const known = new Set([...arrays.values()].map(({ name }) => name));
  const job = cluster.board
    .matching(`*-${run.id}-*`, 0)
    .find((one) => isInQueue(one) && runIdIn(one.name) === run.id && !known.has(one.name));
  if (job) throw badInput(`The relay's job ${job.id} is still in the queue. Kill it on the Jobs page, or let it end.`);
}

/** It also writes anew a folder that has lost its scripts or uploads. */
async function publishCorrection(runs: Runs, whole: Whole, cluster: Cluster, plan: CorrectionPlan): Promise<void> {
  const { remote } = cluster;
  const folderOf = ({ run }: TrackedRun) => remote.runFolder(run.folder);
  const rewritten = new Set<TrackedRun>();
  const restored = "The run's scripts and uploads were missing from its folder, and are back.";
  for (const step of plan.steps) {
    if (!step.tracked || (await folderOf(step.tracked).isWhole(step.tracked.run))) continue;
    if (step.tracked.run.relay) await refuseUnknownJobs(step.tracked, cluster);
    rewritten.add(step.tracked);
    step.changes.push(restored);
    step.changesJobs = true;
  }
  if (rewritten.size > 0) plan.lines.push(restored);
  if (isEmpty(plan)) return noteFile(runs, whole, plan);

  const unreported = ({ live }: TrackedRun) => live.filter(({ watch }) => !watch.report);
  const withdrawQueued = async (tracked: TrackedRun) => {
    tracked.commit({ attempts: withdrawOutdated(tracked, () => true) });
    await folderOf(tracked).revoke(unreported(tracked));
  };
  const doubted = (attempt: LiveAttempt) => watching(attempt, { claimMayBeLost: true });
  // The uploads are replaced where they lie, so no job of the old version may begin after that.
  for (const { tracked, changesJobs } of plan.steps) {
    if (tracked && rewritten.has(tracked))
      tracked.commit({ attempts: unreported(tracked).map((attempt) => changing(attempt, doubted)) });
    else if (tracked && changesJobs) await withdrawQueued(tracked);
  }
  const uploads = plan.steps.flatMap(({ tracked, spec }) =>
    tracked && !rewritten.has(tracked) ? changedUploads(tracked.run.spec, spec) : spec.upload,
  );
  const published = plan.steps.map((step) => runAfter(runs, whole, plan, step));
  await remote.runFolder(whole.folder).publish(published, distinctUploads(uploads));
  for (const tracked of rewritten) await withdrawQueued(tracked);
  storeCorrection(runs, whole, plan, published, rewritten);
}

/** No step submits anything meanwhile. `planIt` is called once their folders have been asked. */
export async function update(runs: Runs, whole: Whole, planIt: () => CorrectionPlan): Promise<CorrectionPlan> {
  // The last step is stopped first: one that asks its folder waits for those before it.
  const within = ([tracked = whole.first, ...earlier]: TrackedRun[]): Promise<CorrectionPlan> =>
    launched(tracked).inFolder(async ({ cluster }) => {
      if (earlier.length > 0) return within(earlier);
      const plan = planIt();
      await publishCorrection(runs, whole, cluster, plan);
      return plan;
    });
  await launched(whole.first).turns.hear();
  return within(whole.members.toReversed());
}
