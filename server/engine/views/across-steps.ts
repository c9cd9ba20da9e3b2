/** The views of one step, put together for a run of steps. */
import type { CourseView } from '../../model/api/chart-views';
import type { ProfileView } from '../../model/api/profile-views';
import { stateOfCell } from '../../model/attempt/states';
import { sum } from '../../model/lists';
import type { CollectionView } from '../../model/run/collection';
import { stepNameOf } from '../../model/steps/names';
import type { Outputs } from '../outputs/registry';
import type { Named } from '../runs/registry';
import type { TrackedRun } from '../runs/tracked-run';
import { gateOf } from '../steps/gate';
import type { Whole } from '../steps/whole';
import { usageOf } from './cost';
import { figuresOf, known } from './figures';
import { collectionView } from './outputs';
import { profile, spanOf, type StepProfile } from './profile';
import { rateLimited } from './rate-limited';
import { course } from './timing';

const stepOf = ({ run }: TrackedRun) => stepNameOf(run.spec);

/** The chunk that ended last, the input of it that ended last, and so on back. One that still goes counts as ending now. */
async function criticalChain({ members }: Whole) {
  const figures = new Map(await Promise.all(members.map(async (one) => [one, await figuresOf(one)] as const)));
  type Candidates = [TrackedRun, Iterable<number>][];
  const lastOf = (candidates: Candidates) => {
    let last: { tracked: TrackedRun; chunk: number; end: number } | null = null;
    for (const [tracked, chunks] of candidates) {
      const { submittedAt, endedAt } = figures.get(tracked) ?? {};
      for (const chunk of chunks) {
        const end = known(endedAt?.[chunk - 1]) ?? (tracked.live.has(chunk) ? Number.MAX_SAFE_INTEGER : null);
        if (end !== null && known(submittedAt?.[chunk - 1]) !== null && end >= (last?.end ?? 0))
          last = { tracked, chunk, end };
      }
    }
    return last;
  };
  const chain = [];
  for (let link = lastOf(members.map((one) => [one, Array.from(one.cells, (_, i) => i + 1)])); link; ) {
    const { tracked, chunk } = link;
    const { submittedAt, startedAt, endedAt } = figures.get(tracked) ?? {};
    const [submitted, started, ended] = [submittedAt, startedAt, endedAt].map((times) => known(times?.[chunk - 1]));
    chain.push({ tracked, chunk, submitted, started, ended });
    link = lastOf(gateOf(tracked)?.feeds.map((feed) => [feed.earlier, feed.inputsOf(chunk)]) ?? []);
  }
  return chain;
}

export async function courseOf({ whole, steps, isWhole }: Named, isEvery: boolean): Promise<CourseView> {
  if (!isWhole) return course(steps[0], isEvery);
  const courses = await Promise.all(
    whole.members.map(async (tracked) => ({ tracked, ...(await course(tracked, isEvery)) })),
  );
  const chain = await criticalChain(whole);
  const origin = Math.min(...courses.map((one) => Date.parse(one.origin)));
  const since = (time: number | null | undefined) => (time ? Math.max(0, time - origin) / 1000 : null);
  const ends: { at: number; more: number }[] = [];
  const timeline = courses.flatMap(({ tracked, timeline: lanes, progress, origin: own }) => {
    const offset = (Date.parse(own) - origin) / 1000;
    const moved = (seconds: number | null) => (seconds === null ? null : seconds + offset);
    if (!tracked.run.spec.step?.isMerge)
      for (const [i, { at, done }] of progress.slice(1).entries())
        ends.push({ at: at + offset, more: done - (progress[i]?.done ?? 0) });
    const critical = chain
      .filter((link) => link.tracked === tracked)
      .map(({ chunk, submitted, started, ended }) => ({
        chunk,
        state: stateOfCell(tracked.cellOf(chunk)),
        submitted: since(submitted) ?? 0,
        started: since(started),
        ended: since(ended),
        isCritical: true,
      }));
    const others = lanes
      .filter(({ chunk }) => chunk !== critical[0]?.chunk)
      .map((lane) => ({
        ...lane,
        submitted: lane.submitted + offset,
        started: moved(lane.started),
        ended: moved(lane.ended),
      }));
    return [...others, ...critical]
      .sort((a, b) => a.chunk - b.chunk)
      .map((lane) => ({ ...lane, step: stepOf(tracked), run: tracked.run.id }));
  });
  let done = 0;
  return {
    origin: new Date(origin).toISOString(),
    now: since(whole.first.driver.now()) ?? 0,
    timeline,
    progress: [
      { at: 0, done },
      ...ends.sort((a, b) => a.at - b.at).map(({ at, more }) => ({ at, done: (done += more) })),
    ],
    memory: [],
    counts: {
      timeline: sum(courses.map(({ counts }) => counts.timeline)),
      progress: done + 1,
      memory: 0,
    },
  };
}

const phasesOf = rateLimited(async (tracked) => [...(await figuresOf(tracked)).phases.keys()]);

/** The step's own are added, since the others may be a moment older. */
async function phaseOrderOf({ members }: Whole, own: object = {}): Promise<string[]> {
  const others = members.length > 1 ? await Promise.all(members.map(phasesOf)) : [];
  return [...new Set(['queue', 'setup', ...others.flat(), ...Object.keys(own)])];
}

/** Phases and metrics are named `step/phase`. Nodes and stragglers mean something only within a step. */
export async function profileOf({ whole, steps, isWhole }: Named, isEvery: boolean): Promise<ProfileView> {
  const usage = usageOf(whole.withMerges(steps));
  if (!isWhole) {
    const view = await profile(steps[0], isEvery);
    return { ...view, usage, phaseOrder: await phaseOrderOf(whole, view.phases) };
  }
  const views = await Promise.all(
    steps.map(async (tracked) => ({ step: stepOf(tracked), ...(await profile(tracked)) })),
  );
  const named = <Value>(of: (view: StepProfile) => Record<string, Value>) =>
    Object.fromEntries(
      views.flatMap((view) => Object.entries(of(view)).map(([name, one]) => [`${view.step}/${name}`, one])),
    );
  const total = (key: keyof ProfileView['totals']) =>
    views.some(({ totals }) => totals[key] !== null) ? sum(views.map(({ totals }) => totals[key] ?? 0)) : null;
  const spans = await Promise.all(whole.members.map(async (tracked) => spanOf(await figuresOf(tracked))));
  const seconds = (Math.max(...spans.map(({ last }) => last)) - Math.min(...spans.map(({ first }) => first))) / 1000;
  const parts = {
    setup: total('setup'),
    upload: total('upload'),
    chunks: Number.isFinite(seconds) ? Math.max(0, seconds) : null,
    transferBack: total('transferBack'),
    merge: total('merge'),
  };
  return {
    phases: named(({ phases }) => phases),
    metrics: named(({ metrics }) => metrics),
    metricNames: views.flatMap(({ step, metricNames }) => metricNames.map((name) => `${step}/${name}`)),
    notFinite: named(({ notFinite }) => notFinite),
    phaseOrder: await phaseOrderOf(whole),
    nodeCount: 0,
    stragglerCount: 0,
    unstacked: views.flatMap(({ step, unstacked }) => unstacked.map((name) => `${step}/${name}`)),
    nodes: [],
    stragglers: [],
    settings: {},
    totals: { total: parts.chunks && sum(Object.values(parts).map((part) => part ?? 0)), ...parts },
    advice: views.flatMap(({ step, advice }) => advice.map((line) => `${step}: ${line}`)),
    usage,
  };
}

/** The steps that `collect` has something to do with. */
export function collectedSteps({ steps }: Named): TrackedRun[] {
  const withOutputs = steps.filter(({ run }) => run.spec.outputs.length > 0);
  return withOutputs.length > 0 ? withOutputs : steps.slice(-1);
}

const byActivity = ['merging', 'fetching', 'waiting', 'failed', 'idle', 'merged'] as const;

export async function collectionOf(named: Named, outputs: Outputs): Promise<CollectionView> {
  if (!named.isWhole) return collectionView(named.steps[0], outputs);
  const views = await Promise.all(
    collectedSteps(named).map(async (tracked) => ({
      step: stepOf(tracked),
      ...(await collectionView(tracked, outputs)),
    })),
  );
  const said = (key: 'message' | 'failure') =>
    views.flatMap((view) => (view[key] ? `${view.step}: ${view[key]}` : [])).join('\n') || null;
  const state = byActivity.find((one) => views.some((view) => view.state === one)) ?? 'idle';
  return {
    state,
    progress: views.find((view) => view.state === state)?.progress ?? null,
    message: said('message'),
    failure: said('failure'),
    removed: views.every(({ removed }) => removed),
    outputs: views.flatMap((view) => view.outputs),
    results: views.flatMap(({ step, results }) => results.map((one) => ({ ...one, step }))),
    gaps: views.flatMap(({ step, gaps }) => gaps.map((one) => ({ ...one, step }))),
    kept: views.flatMap(({ step, kept }) => kept.map((one) => ({ ...one, step }))),
    mergedTo: views.flatMap(({ step, mergedTo }) => mergedTo.map((one) => ({ ...one, step }))),
  };
}
