/** What the user does to a run, to one of its steps or to all. Whatever it reaches is stored in one transaction. */
import type { ActionResult, ResumeRequest, RunFileSource } from '../../model/api/views';
import type { UserAction } from '../../model/attempt/intents';
import { toCell } from '../../model/attempt/states';
import { badInput } from '../../model/errors';
import { sum } from '../../model/lists';
import type { RunSpec } from '../../model/run/run';
import { type ChunkChoice, chooseChunks, resolveOnly } from '../../model/run/where';
import { chooseInSteps } from '../../model/steps/choice';
import { stepNameOf } from '../../model/steps/names';
import { isSkipped } from '../../model/steps/readiness';
import type { Clusters } from '../clusters/registry';
import { checkInputsAreThere } from '../outputs/needed';
import type { Named, Runs } from '../runs/registry';
import type { TrackedRun } from '../runs/tracked-run';
import { chosenSteps, chosenWithMerges, isChoice } from '../steps/choice';
import type { Whole } from '../steps/whole';
import { storeAction, storeSkip } from './actions';
import { type CorrectionPlan, planCorrection, type Redone, readCorrection } from './correction';
import { LaunchedDriver, launched, refuseIfCleaned } from './driver';
import { storeCorrection, update } from './update';

type Request = ResumeRequest & ChunkChoice;

/** Gives a function that counts, for each step, the chunks that have since lost their result or their job. */
function watchForOutdated(whole: Whole) {
  const hasWork = (tracked: TrackedRun, chunk: number) =>
    tracked.cellOf(chunk) === toCell('done') || tracked.live.get(chunk)?.redone === false;
  const before = whole.members.map((tracked) => ({
    tracked,
    had: tracked.cells.map((_, i) => Number(hasWork(tracked, i + 1))),
  }));
  return (reached: ReadonlyMap<TrackedRun, readonly number[]>) =>
    before.flatMap(({ tracked, had }) => {
      for (const chunk of reached.get(tracked) ?? []) had[chunk - 1] = 0;
      const lost = had.filter((one, i) => one === 1 && !hasWork(tracked, i + 1) && !isSkipped(tracked.cellOf(i + 1)));
      return lost.length > 0 ? { run: tracked.run.spec.name, count: lost.length } : [];
    });
}

function redoneBy({ whole, steps, isWhole }: Named, request: Request): Redone | undefined {
  const isMeant = (spec: RunSpec) =>
    isWhole ? !spec.step?.isMerge : steps.some(({ run }) => stepNameOf(run.spec) === stepNameOf(spec));
  const redone: Redone = (specs) =>
    new Map(
      [...chooseInSteps(whole.name, specs.filter(isMeant), request)].map(([spec, only]) => [
        stepNameOf(spec),
        new Set(chooseChunks(spec.axes, { only })),
      ]),
    );
  return request.redo ? redone : undefined;
}

export class Commands {
  constructor(
    private readonly runs: Runs,
    private readonly clusters: Clusters,
  ) {}

  async act(named: Named, wish: UserAction, request: Request): Promise<ActionResult> {
    const { whole } = named;
    const { commits } = this.runs;
    if (!(whole.first.driver instanceof LaunchedDriver) && wish !== 'skip' && !request.dryRun) {
      const { where, ...rest } = request;
      const only = resolveOnly(whole.first.run.spec.axes, { only: rest.only, where });
      return whole.first.driver.act(wish, { ...rest, only });
    }
    launched(whole.first);
    refuseIfCleaned(whole.first);
    const correction = request.update && (await readCorrection(whole, this.clusters, request.update));
    const planIt = correction && (() => planCorrection(whole, correction, redoneBy(named, request)));
    // Bad input is refused before anything is changed, and even while the cluster cannot be reached.
    const rehearsal = (planIt ?? request.dryRun) && this.rehearse(named, wish, request, planIt?.());
    if (request.dryRun && rehearsal) return rehearsal;

    const plan = planIt && (await this.update(whole, planIt));
    for (const tracked of chosenWithMerges(named, request).keys()) await launched(tracked).prepareFor(wish);
    const { result, reached } = commits.together(() => this.store(named, wish, request, plan));
    for (const [tracked, chunks] of reached) launched(tracked).carryOut(wish, chunks);
    return { ...result, ...(rehearsal && rehearsal.outdated && { outdated: rehearsal.outdated }) };
  }

  async markDone(named: Named, choice: ChunkChoice): Promise<ActionResult> {
    if (!isChoice(choice)) throw badInput('Say which chunks are done, as in --only 1-4,7 or --where sample=C01.');
    const results: ActionResult[] = [];
    for (const [tracked, only] of chosenSteps(named, choice))
      results.push(await launched(tracked).markDone(only ?? ''));
    const note = results.find((result) => result.note)?.note;
    const total = (key: 'reached' | 'skipped') => sum(results.map((result) => result[key]));
    return { reached: total('reached'), skipped: total('skipped'), ...(note && { note }) };
  }

  /** What a corrected run file would do. */
  async preview({ whole }: Named, source: RunFileSource): Promise<CorrectionPlan> {
    launched(whole.first);
    return planCorrection(whole, await readCorrection(whole, this.clusters, source));
  }

  private update(whole: Whole, planIt: () => CorrectionPlan): Promise<CorrectionPlan> {
    return update(this.runs, whole, planIt).finally(() => {
      for (const tracked of whole.members) launched(tracked).carryOut('resume', []);
    });
  }

  private rehearse(named: Named, wish: UserAction, request: Request, plan: CorrectionPlan | undefined): ActionResult {
    return this.runs.commits.rehearse(() => {
      const countOutdated = watchForOutdated(named.whole);
      if (plan) storeCorrection(this.runs, named.whole, plan);
      return this.store(named, wish, request, plan, countOutdated).result;
    });
  }

  private store(
    named: Named,
    wish: UserAction,
    request: Request,
    plan: CorrectionPlan | undefined,
    countOutdated = named.whole.members.length > 1 ? watchForOutdated(named.whole) : undefined,
  ) {
    const { whole } = named;
    const isChosen = isChoice(request);
    if (wish === 'skip' && !isChosen && sum(named.steps.map(({ cells }) => cells.length)) > 1)
      throw badInput('Say which chunks to skip, as in --only 1-4,7 or --where sample=C01.');
    if (wish === 'resume' && whole.awaited?.state === null) whole.stopAwaiting();
    const reached = new Map<TrackedRun, number[]>();
    const counts = { ofSteps: 0, ofMerges: 0, skipped: 0 };
    // Later steps first, so that each is reached as the user saw it, before the earlier ones outdate it. A skip goes
    // the other way, so that a chunk whose inputs it skips comes back with them.
    const chosen = [...chosenWithMerges(named, request)];
    const wasSkipped = new Map(chosen.map(([tracked]) => [tracked, tracked.counts.skipped]));
    for (const [tracked, only] of wish === 'skip' ? chosen : chosen.toReversed()) {
      const spared = isChosen ? undefined : plan?.steps.find((step) => step.tracked === tracked)?.gone;
      const own = wish === 'skip' ? storeSkip(tracked, only) : storeAction(tracked, wish, { ...request, only }, spared);
      reached.set(tracked, own.reached);
      const count = wish === 'skip' ? tracked.counts.skipped - (wasSkipped.get(tracked) ?? 0) : own.reached.length;
      if (tracked.run.spec.step?.isMerge && !named.steps.includes(tracked)) counts.ofMerges += count;
      else {
        counts.ofSteps += count;
        counts.skipped += Math.max(0, own.skipped + own.reached.length - count);
      }
    }
    if (wish === 'resume' || wish === 'skip') checkInputsAreThere(whole);
    const outdated = countOutdated?.(reached) ?? [];
    const result: ActionResult = {
      reached: counts.ofSteps || counts.ofMerges,
      skipped: counts.skipped,
      ...(plan && { changes: plan.lines }),
      ...(plan && plan.warnings.length > 0 && { warnings: plan.warnings }),
      ...(plan && plan.added > 0 && { added: plan.added }),
      ...(outdated.length > 0 && { outdated }),
    };
    return { result, reached };
  }
}
