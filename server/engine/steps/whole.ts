/** The runs of one run file: its steps and their merges. A run without any is a whole of one. It stores nothing itself. */
import { isDeepStrictEqual } from 'node:util';
import { addCounts, type Counts, jointState, type RunState } from '../../model/attempt/states';
import type { RunEvent } from '../../model/run/events';
import type { RunSpec } from '../../model/run/run';
import { isStep, mergeNameOf, stepNameOf, wholeNameOf } from '../../model/steps/names';
import { inStepOrder } from '../../model/steps/order';
import { wholeFolderOf } from '../../model/steps/folders';
import { startedAfter } from '../../sources/native/origin';
import type { Commits } from '../runs/commits';
import type { Links } from '../runs/links';
import type { TrackedRun } from '../runs/tracked-run';
import { Gate } from './gate';
import { review } from './inputs';

interface Registry {
  commits: Commits;
  noteAwaiting(whole: Whole, awaits: boolean): void;
  /** By the id of a run, a step or a whole. */
  runsOf(id: string): TrackedRun[] | undefined;
}

/** While the steps are changed one by one, and their links would not fit. */
export const beingLinked: Links = { readyCount: 0, readyChunks: () => [], awaitedState: 'running', follow() {} };

const linkedPartOf = ({ axes, step, changed }: RunSpec) => [axes, step?.after, changed];

export class Whole {
  /** As it was at the end of the last transaction. */
  private seen = { state: 'running' as RunState, hasFailed: false, ending: '' };
  private ancestors = new Map<TrackedRun, Set<TrackedRun>>();

  constructor(
    readonly id: string,
    /** Each after those that it waits for. */
    public members: TrackedRun[],
    private readonly registry: Registry,
  ) {}

  get first(): TrackedRun {
    return this.members[0] as TrackedRun;
  }

  get name(): string {
    return wholeNameOf(this.first.run.spec);
  }

  get folder(): string {
    return wholeFolderOf(this.first.run.folder);
  }

  get hasSteps(): boolean {
    return isStep(this.first.run.spec);
  }

  /** Without the merges. */
  get steps(): [TrackedRun, ...TrackedRun[]] {
    return [this.first, ...this.members.slice(1).filter(({ run }) => !run.spec.step?.isMerge)];
  }

  get state(): RunState {
    return jointState(this.members.map(({ state }) => state));
  }

  get counts(): Counts {
    return addCounts(this.steps.map(({ counts }) => counts));
  }

  /** The id of the run that `--after` named. */
  get startedAfter(): string | undefined {
    return startedAfter(this.first.run)?.id;
  }

  /** That run, while it is not done. Its state is null if it is not here. */
  get awaited(): { id: string; name: string; state: RunState | null } | null {
    const { awaits } = this.first.run;
    const runs = awaits && this.registry.runsOf(awaits.id);
    return awaits && { ...awaits, state: runs ? jointState(runs.map(({ state }) => state)) : null };
  }

  member(step: string): TrackedRun | undefined {
    return this.members.find(({ run }) => stepNameOf(run.spec) === step);
  }

  mergeOf({ run }: TrackedRun): TrackedRun | undefined {
    const merge = this.member(mergeNameOf(stepNameOf(run.spec)));
    return merge?.run.spec.step?.isMerge ? merge : undefined;
  }

  withMerges(steps: readonly TrackedRun[]): TrackedRun[] {
    return steps.flatMap((step) => [step, this.mergeOf(step) ?? []].flat());
  }

  earlierOf({ run }: TrackedRun): TrackedRun[] {
    return run.spec.step?.after.flatMap((name) => this.member(name) ?? []) ?? [];
  }

  /** All that come after it, directly or not. */
  laterOf(tracked: TrackedRun): TrackedRun[] {
    return this.members.filter((member) => this.ancestors.get(member)?.has(tracked));
  }

  /** Works out the gates from the steps as they are. */
  readonly link = (): void => {
    if (this.members.length === 0) return;
    const earlierOf = (tracked: TrackedRun) => this.earlierOf(tracked);
    this.members = inStepOrder(this.members, earlierOf, () => {
      throw new Error(`The steps of run ${this.id} wait in a circle.`);
    });
    const isShut = this.first.run.awaits !== null;
    this.registry.noteAwaiting(this, isShut);
    this.ancestors = new Map();
    const gates = new Map<TrackedRun, Gate>();
    for (const tracked of this.members) {
      tracked.links = null;
      if (!isShut && !this.members.some(({ run }) => run.spec.step)) continue;
      const earlier = earlierOf(tracked);
      const ancestors = new Set(earlier.flatMap((one) => [one, ...(this.ancestors.get(one) ?? [])]));
      const noteInputs = () => tracked.driver.noteInputs?.();
      const gate = new Gate(
        tracked,
        earlier.flatMap((one) => gates.get(one) ?? []),
        {
          isShut,
          awaitedState: () => this.awaitedBy(ancestors),
          noteCommit: () => this.noteCommit(),
          noteInputs: () => this.registry.commits.together(({ afterwards }) => afterwards.push(noteInputs)),
        },
      );
      this.ancestors.set(tracked, ancestors);
      gates.set(tracked, gate);
      tracked.links = gate;
    }
    this.seen = { state: this.state, hasFailed: this.hasFailed, ending: this.state === 'running' ? '' : this.ending };
  };

  /** For work that adds steps or changes what they are. What no longer fits is outdated in the same transaction. */
  relink(work: () => void): void {
    this.registry.commits.together(({ onceUndone, afterwards }) => {
      const { seen } = this;
      const before = new Map(this.members.map((tracked) => [tracked, tracked.run.spec]));
      onceUndone.add(this.link);
      for (const tracked of this.members) tracked.links &&= beingLinked;
      work();
      this.link();
      const differs = (tracked: TrackedRun) => {
        const spec = before.get(tracked);
        return !spec || !isDeepStrictEqual(linkedPartOf(spec), linkedPartOf(tracked.run.spec));
      };
      if (this.members.some(differs)) review(this.members);
      if (before.size > 0) this.seen = seen;
      this.noteCommit();
      afterwards.push(() => this.members.forEach(({ driver }) => driver.noteInputs?.()));
    });
  }

  stopAwaiting(): void {
    const name = this.first.run.awaits?.name ?? '';
    this.relink(() => {
      for (const tracked of this.members)
        tracked.commit({ run: { awaits: null }, events: tracked === this.first ? [{ type: 'awaited', name }] : [] });
    });
  }

  /** Within a transaction that has changed one of its runs, or may have changed the one that it waits for. */
  noteCommit(): void {
    this.registry.commits.together(({ beforeEnd, onceUndone }) => {
      beforeEnd.add(this.finish);
      onceUndone.add(this.link);
    });
  }

  /** Tells one end from another. A whole also runs while a `collect` fetches, and then ends as it had. */
  private get ending(): string {
    return JSON.stringify(this.members.map(({ counts, arrays }) => [counts, arrays.size]));
  }

  private get hasFailed(): boolean {
    return this.members.some(({ run }) => run.hasFailed);
  }

  /** The state of what a step's chunks wait for. If that is done and they still wait, they are as good as held. */
  private awaitedBy(ancestors: ReadonlySet<TrackedRun>): RunState {
    const { awaited } = this;
    const states = [...ancestors].map(({ ownState }) => ownState);
    const state = jointState(awaited ? [awaited.state ?? 'held'] : states);
    return state === 'done' ? 'held' : state;
  }

  private readonly finish = (): void => {
    const { first, seen } = this;
    const { awaits } = first.run;
    if (awaits && this.registry.runsOf(awaits.id)?.every(({ isFinished }) => isFinished)) return this.stopAwaiting();
    if (!first.links) return;
    const { state, hasFailed } = this;
    const hasEnded = state !== 'running' && seen.state === 'running' && this.ending !== seen.ending;
    this.seen = { state, hasFailed, ending: hasEnded ? this.ending : seen.ending };
    const events: RunEvent[] = [];
    if (hasFailed && !seen.hasFailed && state === 'running') events.push({ type: 'first-failure' });
    if (hasEnded) events.push({ type: 'ended', state, counts: this.counts });
    if (events.length > 0) first.commit({ events });
    else if (state !== seen.state)
      this.registry.commits.together(({ afterwards }) => afterwards.push(() => first.announce()));
  };
}
