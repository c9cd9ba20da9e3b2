/** What the user does to a run, to one of its steps or to all. Whatever it reaches is stored in one transaction. */
import type { ResumeRequest, RunFileSource } from '../../model/api/requests';
import type { ActionResult } from '../../model/api/views';
import type { UserAction } from '../../model/attempt/intents';
import { type Action, toCell } from '../../model/attempt/states';
import { badInput } from '../../model/errors';
import { sum } from '../../model/lists';
import type { RunSpec } from '../../model/run/run';
import { type ChunkChoice, chooseChunks, resolveOnly } from '../../model/run/where';
import { chooseInSteps } from '../../model/steps/choice';
import { stepNameOf } from '../../model/steps/names';
import { isSkipped } from '../../model/steps/readiness';
import { plural } from '../../model/units';
import type { Clusters } from '../clusters/registry';
import { checkInputsAreThere } from '../outputs/needed';
import { chosenChunks } from '../runs/actions';
import type { Named, Runs } from '../runs/registry';
import type { TrackedRun } from '../runs/tracked-run';
import { chosenSteps, chosenWithMerges, isChoice } from '../steps/choice';
import type { Whole } from '../steps/whole';
import { refuseIfCleaned, storeAction, storeSkip } from './actions';
import { type CorrectionPlan, planCorrection, type Redone, readCorrection } from './correction';
import { LaunchedDriver, launched } from './driver';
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

/** What an action did to one step. */
interface Effect {
  tracked: TrackedRun;
  chunks: number[];
  /** How many chunks it was aimed at, and how many of those it changed. */
  chosen: number;
  count: number;
}

/** Earlier steps go first, so that a chunk whose inputs are skipped comes back with them. */
function skipAll(named: Named, request: Request): Effect[] {
  if (!isChoice(request) && sum(named.steps.map(({ cells }) => cells.length)) > 1)
    throw badInput('Say which chunks to skip, as in --only 1-4,7 or --where sample=C01.');
  const steps = [...chosenSteps(named, request)].map(([tracked, only]) => ({
    tracked,
    only,
    count: chosenChunks(tracked, only).filter((chunk) => !isSkipped(tracked.cellOf(chunk))).length,
  }));
  return steps.map(({ tracked, only, count }) => {
    const { reached, skipped } = storeSkip(tracked, only);
    return { tracked, chunks: reached, chosen: reached.length + skipped, count };
  });
}

/** Later steps go first, so that each is reached as the user saw it, before the earlier ones outdate it. */
function actOnAll(named: Named, action: Action, request: Request, plan: CorrectionPlan | undefined): Effect[] {
  return [...chosenWithMerges(named, request)].reverse().map(([tracked, chosen]) => {
    const corrected = plan?.steps.find((step) => step.tracked === tracked);
    // To name a step of one chunk is to name that chunk.
    const isNamed = !named.isWhole && named.steps[0] === tracked && tracked.cells.length === 1;
    const only = chosen ?? (isNamed ? '1' : undefined);
    const { reached, skipped } = storeAction(
      tracked,
      action,
      { ...request, only },
      chosen ? undefined : corrected?.gone,
    );
    // With other values, the correction has already taken back a result, or a failure that is yet to be confirmed.
    const isResumed = (chunk: number) => request.redo || tracked.live.get(chunk)?.state === 'failed';
    const changed = new Set(corrected?.changed.filter(isResumed));
    const redone = changed.size > 0 ? chosenChunks(tracked, only).filter((chunk) => changed.has(chunk)) : [];
    const chunks = redone.length > 0 ? [...new Set([...reached, ...redone])] : reached;
    return { tracked, chunks, chosen: reached.length + skipped, count: chunks.length };
  });
}

export class Commands {
  constructor(
    private readonly runs: Runs,
    private readonly clusters: Clusters,
  ) {}

  async act(named: Named, action: UserAction, request: Request): Promise<ActionResult> {
    const { whole } = named;
    const { commits } = this.runs;
    if (!(whole.first.driver instanceof LaunchedDriver) && action !== 'skip' && !request.dryRun) {
      const { where, ...rest } = request;
      const only = resolveOnly(whole.first.run.spec.axes, { only: rest.only, where });
      return whole.first.driver.act(action, { ...rest, only });
    }
    launched(whole.first);
    refuseIfCleaned(whole.first);
    if (request.revert && !request.update) throw badInput('--revert goes with --update.');
    const correction = request.update && (await readCorrection(whole, this.clusters, request.update, request.revert));
    const planIt = correction && (() => planCorrection(whole, correction, redoneBy(named, request)));
    // Bad input is refused before anything is changed, and even while the cluster cannot be reached.
    const rehearsal = (planIt ?? request.dryRun) && this.rehearse(named, action, request, planIt?.());
    if (request.dryRun && rehearsal) return rehearsal;

    const plan = planIt && (await this.update(whole, planIt));
    for (const tracked of chosenWithMerges(named, request).keys()) await launched(tracked).prepareFor(action);
    const { result, reached } = commits.together(() => this.store(named, action, request, plan));
    for (const [tracked, chunks] of reached) launched(tracked).carryOut(action, chunks);
    return { ...result, ...(rehearsal && rehearsal.outdated && { outdated: rehearsal.outdated }) };
  }

  async markDone(named: Named, choice: ChunkChoice & { dryRun?: boolean }): Promise<ActionResult> {
    if (!isChoice(choice)) throw badInput('Say which chunks are done, as in --only 1-4,7 or --where sample=C01.');
    const results: ActionResult[] = [];
    for (const [tracked, only] of chosenSteps(named, choice))
      results.push(await launched(tracked).markDone(only ?? '', choice.dryRun));
    const note = results.find((result) => result.note)?.note;
    const total = (key: 'reached' | 'skipped') => sum(results.map((result) => result[key]));
    const warnings = results.flatMap((result) => result.warnings ?? []);
    return {
      reached: total('reached'),
      skipped: total('skipped'),
      ...(note && { note }),
      ...(warnings.length > 0 && { warnings }),
    };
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

  private rehearse(named: Named, action: UserAction, request: Request, plan: CorrectionPlan | undefined): ActionResult {
    return this.runs.commits.rehearse(() => {
      const countOutdated = watchForOutdated(named.whole);
      if (plan) storeCorrection(this.runs, named.whole, plan);
      return this.store(named, action, request, plan, countOutdated).result;
    });
  }

  private store(
    named: Named,
    action: UserAction,
    request: Request,
    plan: CorrectionPlan | undefined,
    countOutdated = named.whole.members.length > 1 ? watchForOutdated(named.whole) : undefined,
  ) {
    const { whole } = named;
    if (action === 'resume' && whole.awaited?.state === null) whole.stopAwaiting();
    const skippedBefore = whole.counts.skipped;
    const effects = action === 'skip' ? skipAll(named, request) : actOnAll(named, action, request, plan);
    if (action === 'resume' || action === 'skip') checkInputsAreThere(whole);
    const reached = new Map(effects.map(({ tracked, chunks }) => [tracked, chunks]));
    const outdated = countOutdated?.(reached) ?? [];
    // A merge is counted only where there is nothing else to tell of.
    const ofSteps = effects.filter(({ tracked }) => !tracked.run.spec.step?.isMerge || named.steps.includes(tracked));
    const counted = sum(ofSteps.map(({ count }) => count));
    const withoutInputs = action === 'skip' ? whole.counts.skipped - skippedBefore - counted : 0;
    const result: ActionResult = {
      reached: counted || sum(effects.map(({ count }) => count)),
      skipped: sum(ofSteps.map(({ chosen, count }) => Math.max(0, chosen - count))),
      ...(withoutInputs > 0 && {
        note: `That also skips ${plural(withoutInputs, 'later chunk')} with no other input.`,
      }),
      ...(plan && { changes: plan.lines }),
      ...(plan && plan.warnings.length > 0 && { warnings: plan.warnings }),
      ...(plan && plan.added > 0 && { added: plan.added }),
      ...(outdated.length > 0 && { outdated }),
    };
    return { result, reached };
  }
}
