/** A kind of run that something else launched: how to read its state, and how to act on its chunks. */
import type { Host } from '../hosts/host';
import type { Request } from '../model/resources';
import type { Attempt, Found, Outcome } from '../model/attempt';
import type { Axis } from '../model/axes';
import type { JobRef } from '../model/job';
import { type KnownJob, outcomeOfJob } from '../model/job-outcome';
import type { Run } from '../model/run';
import type { Action } from '../model/states';
import type { ActionResult } from '../model/views';

/** The user's jobs on the run's cluster, as of the last good poll. */
export interface Jobs {
  /** When that poll began, on the cluster's clock. */
  readonly listedAt: number;
  /** The latest of that id; with a name, only if it has that name. */
  find(job: JobRef, name?: string): KnownJob | undefined;
  matching(pattern: string, since: number): KnownJob[];
  /** Does what the scheduler allows, and says what it did not. */
  act(action: Action, jobs: readonly KnownJob[], request: Request): Promise<ActionResult>;
}

export interface Surroundings {
  host: Host;
  jobs: Jobs;
}

type Figures =
  'errorLine' | 'node' | 'submittedAt' | 'startedAt' | 'endedAt' | 'exitCode' | 'peakBytes' | 'phases' | 'outputs';

/** A chunk's latest try. With no `found`, it has had none. */
export type Sight = Outcome & Partial<Pick<Attempt, Figures>> & { found: Found | null };

export interface Picture {
  /** In the order of the chunks. */
  sights: Sight[];
  /** Where the run has grown. Chunks keep their numbers. */
  grown?: { axes: Axis[]; origin: unknown };
  /** What the user should know, such as what cannot be done. */
  notice?: string | null;
}

export interface Follower {
  kind: 'follower';
  /** Its states come from files as well, so it is looked at between polls. */
  readsFiles: boolean;
  /** Writes nothing. A look that cannot be completed throws. */
  observe(run: Run, around: Surroundings): Promise<Picture>;
  /** Deletes on the cluster, and only within the run's own folder. */
  remove?(host: Host, run: Run, what: 'outputs' | 'everything'): Promise<void>;
  /** `chunks` are those that the action applies to, each with its latest attempt. */
  act(
    run: Run,
    around: Surroundings,
    action: Action,
    chunks: ReadonlyMap<number, Attempt | undefined>,
    request: Request,
  ): Promise<ActionResult>;
}

/** All that the scheduler knows of a chunk's job. */
export function sightOfJob(job: KnownJob, key: string): Sight {
  const { id, task, name, node, submittedAt, startedAt, endedAt, memoryBytes, peakBytes } = job;
  const between = (phase: string, from: number | null, to: number | null) =>
    from === null || to === null ? {} : { [phase]: Math.max(0, to - from) / 1000 };
  return {
    ...outcomeOfJob(job),
    ...{ node, submittedAt, startedAt, endedAt, peakBytes },
    exitCode: job.ending?.exitCode ?? null,
    phases: { ...between('queue', submittedAt, startedAt), ...between('run', startedAt, endedAt) },
    found: { key, job: { id, task, name }, log: null, script: null, memoryBytes, timeSeconds: null },
  };
}
