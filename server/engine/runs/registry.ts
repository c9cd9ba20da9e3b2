import { randomInt } from 'node:crypto';
import { EventEmitter } from 'node:events';
import { UserError } from '../../model/errors';
import { groupBy } from '../../model/lists';
import { relayedIdIn, runIdIn } from '../../model/run/batches';
import type { RunEvent } from '../../model/run/events';
import { noProgress, type Run } from '../../model/run/run';
import { sayWhichStep } from '../../model/steps/choice';
import { stepNameOf, wholeIdOf } from '../../model/steps/names';
import { didYouMean } from '../../model/text';
import type { Store } from '../../store/store';
import type { Clock } from '../../system/clock';
import { beingLinked, Whole } from '../steps/whole';
import type { Change } from './change';
import { Commits } from './commits';
import type { Driver } from './driver';
import { Meter } from './meter';
import { type OnChange, TrackedRun } from './tracked-run';

// No look-alikes, and a letter first, so that an id is never read as a number.
const idLetters = 'abcdefghjkmnpqrstuvwxyz23456789';
const newId = () => Array.from({ length: 6 }, (_, i) => idLetters[randomInt(i === 0 ? 23 : idLetters.length)]).join('');

/** What a name or an id stands for. */
export interface Named {
  whole: Whole;
  /** Without their merges, unless it names one. */
  steps: [TrackedRun, ...TrackedRun[]];
  /** It is a run of steps, and not one of them or a run without any. */
  isWhole: boolean;
}

const alone = (whole: Whole, tracked: TrackedRun): Named => ({ whole, steps: [tracked], isWhole: false });

export const allOf = (whole: Whole): Named => ({ whole, steps: whole.steps, isWhole: whole.hasSteps });

/** All runs of one home. Each step and each merge is a run, and belongs to a whole. */
export class Runs extends EventEmitter<{
  added: [TrackedRun];
  /** Within the transaction, of a commit that has events or touches chunks. */
  committing: [TrackedRun, readonly RunEvent[]];
  changed: Parameters<OnChange>;
  removed: [TrackedRun];
}> {
  readonly commits: Commits;
  private readonly byId = new Map<string, TrackedRun>();
  private readonly wholesById = new Map<string, Whole>();
  private readonly awaiting = new Set<Whole>();

  constructor(
    private readonly store: Store,
    private readonly clock: Clock,
    private readonly makeDriver: (tracked: TrackedRun) => Driver,
  ) {
    super();
    this.commits = new Commits(store);
  }

  /** Takes up those of the stored runs that belong in this registry. */
  load(belongs: (run: Run) => boolean): void {
    const own = this.store.runs().filter(belongs);
    const wholes = [...groupBy(own, wholeIdOf)].map(([id, runs]) => this.newWhole(id, runs));
    for (const whole of wholes) this.list(whole);
    for (const whole of wholes) whole.link();
    for (const { members } of wholes) for (const tracked of members) this.admit(tracked);
  }

  /** Newest first. */
  all(): TrackedRun[] {
    return [...this.byId.values()].reverse();
  }

  /** Newest first. */
  wholes(): Whole[] {
    return [...this.wholesById.values()].reverse();
  }

  get(id: string): TrackedRun | undefined {
    return this.byId.get(id);
  }

  /** Of a run, a step or a whole. */
  nameOf(id: string): string | undefined {
    return this.get(id)?.run.spec.name ?? this.wholesById.get(id)?.name;
  }

  wholeOf({ run }: TrackedRun): Whole {
    return this.wholesById.get(wholeIdOf(run)) ?? this.fail(run.id);
  }

  /** By id, or else the newest of that name. A step is `climate/anomaly`, with the whole's name or its id. */
  select(idOrName: string): Named {
    const named = this.lookUp(idOrName);
    if (named) return named;
    for (const whole of this.wholes()) {
      if (whole.name === idOrName) return allOf(whole);
      const step = whole.members.find(({ run: { spec } }) =>
        [spec.name, `${whole.id}/${stepNameOf(spec)}`].includes(idOrName),
      );
      if (step?.run.spec.step) return alone(whole, step);
    }
    return this.fail(idOrName);
  }

  /** For what only one step can answer. */
  find(idOrName: string): TrackedRun {
    const { whole, steps, isWhole } = this.select(idOrName);
    if (isWhole && steps.length > 1)
      throw sayWhichStep(
        whole.name,
        steps.map(({ run }) => run.spec),
      );
    return steps[0];
  }

  /** The other wholes that were started after this run, or after the whole that it is part of. */
  followersOf(tracked: TrackedRun): Whole[] {
    const ids = [tracked.run.id, wholeIdOf(tracked.run)];
    return this.wholes().filter(({ startedAfter }) => startedAfter !== undefined && ids.includes(startedAfter));
  }

  /**
   * The id of the run that submitted a job, or of the whole whose relay it is. The user's own names may look just like
   * ours, so it must be a known one.
   */
  launcherOf(jobName: string): string | null {
    const relayed = relayedIdIn(jobName);
    if (relayed) return this.wholesById.has(relayed) ? relayed : null;
    const tracked = this.get(runIdIn(jobName) ?? '');
    return tracked && tracked.arrays.size > 0 ? tracked.run.id : null;
  }

  newId(): string {
    let id = newId();
    while (this.lookUp(id)) id = newId();
    return id;
  }

  /** It is not stored until it is added. */
  newRun(definition: Pick<Run, 'source' | 'cluster' | 'folder' | 'origin' | 'spec'>): Run {
    return { ...noProgress, ...definition, id: this.newId(), createdAt: this.clock.now() };
  }

  /** Adds the runs of one whole. The first change of each is stored with it. */
  add(runs: readonly [Run, ...Run[]], first: (tracked: TrackedRun) => Change): Whole {
    return this.commits.together(({ undo, afterwards }) => {
      const whole = this.newWhole(wholeIdOf(runs[0]), []);
      this.list(whole);
      undo.push(() => this.unlist(whole));
      whole.relink(() => {
        for (const run of runs) this.addTo(whole, run, first);
      });
      afterwards.push(() => whole.members[0]?.announce());
      return whole;
    });
  }

  /** Within `Whole.relink`. */
  addTo(whole: Whole, run: Run, first: (tracked: TrackedRun) => Change): void {
    this.commits.together(({ undo, afterwards }) => {
      this.store.addRun(run);
      const tracked = this.track(run);
      whole.members.push(tracked);
      undo.push(() => (whole.members = whole.members.filter((member) => member !== tracked)));
      if (run.spec.step || run.awaits) tracked.links = beingLinked;
      if (!tracked.commit(first(tracked))) throw new Error(`The history of run ${run.id} does not fit together.`);
      afterwards.push(() => this.admit(tracked));
    });
  }

  /** With all of its whole. */
  forget(tracked: TrackedRun): void {
    const whole = this.wholeOf(tracked);
    this.store.transaction(() => whole.members.forEach(({ run }) => this.store.removeRun(run.id)));
    this.unlist(whole);
    for (const member of whole.members) {
      this.byId.delete(member.run.id);
      void member.driver.stop();
      this.emit('removed', member);
    }
  }

  async stop(): Promise<void> {
    await Promise.all(this.all().map(({ driver }) => driver.stop()));
  }

  private lookUp(id: string): Named | undefined {
    const whole = this.wholesById.get(id);
    const tracked = this.get(id);
    return whole ? allOf(whole) : tracked && alone(this.wholeOf(tracked), tracked);
  }

  private fail(idOrName: string): never {
    const whole = this.wholes().find(({ id, name }) => [id, name].some((one) => idOrName.startsWith(`${one}/`)));
    const steps = whole?.hasSteps && whole.members.map(({ run }) => stepNameOf(run.spec));
    const names = steps || this.wholes().map(({ name }) => name);
    const guess = didYouMean(idOrName.split('/').at(steps ? -1 : 0) ?? '', names);
    const help = steps ? `The steps of ${whole.name} are: ${steps.join(', ')}.` : '"chunkwatch status" lists the runs.';
    throw new UserError('not-found', `There is no run ${JSON.stringify(idOrName)}.${guess} ${help}`);
  }

  private newWhole(id: string, runs: readonly Run[]): Whole {
    const members = runs.map((run) => this.track(run));
    return new Whole(id, members, {
      commits: this.commits,
      noteAwaiting: (whole, awaits) => this.awaiting[awaits ? 'add' : 'delete'](whole),
      runsOf: (other) => {
        const named = this.lookUp(other);
        return named?.whole.withMerges(named.steps);
      },
    });
  }

  private list(whole: Whole): void {
    this.wholesById.set(whole.id, whole);
  }

  private unlist(whole: Whole): void {
    this.wholesById.delete(whole.id);
    this.awaiting.delete(whole);
  }

  private track(run: Run): TrackedRun {
    const store = this.store.of(run.id);
    return new TrackedRun(run, store, {
      commits: this.commits,
      meter: new Meter(store.usage, this.store.jobsOf(run.cluster), this.clock),
      makeDriver: this.makeDriver,
      onCommit: (tracked, { cells, events }) => {
        for (const whole of this.awaiting) whole.noteCommit();
        const isListed = this.wholesById.get(wholeIdOf(run))?.members.includes(tracked);
        if (isListed && cells.size + events.length > 0) this.emit('committing', tracked, events);
      },
      onChange: (tracked, chunks, events) => {
        if (this.get(run.id) === tracked) this.emit('changed', tracked, chunks, events);
      },
    });
  }

  private admit(tracked: TrackedRun): void {
    this.byId.set(tracked.run.id, tracked);
    tracked.driver.start();
    this.emit('added', tracked);
  }
}
