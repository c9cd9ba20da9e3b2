/** The meter's entry for one try: what is known of it without the scheduler, and what is put down to it. */
import { causes } from '../attempt/states';

/** `continued`: it reached its time limit in a run whose chunks go on from a checkpoint. */
export const losses = [...causes, 'killed', 'requeued', 'continued'] as const;
type Loss = (typeof losses)[number];
export type Fate = Loss | 'done' | 'going';

export interface Held {
  cores: number | null;
  gpus: number | null;
  nodes: number | null;
}

export interface Try {
  chunk: number;
  /** Its attempt's number. A withdrawn attempt's is used again, so such a try has minus its array's number. */
  number: number;
  /** `key` is the same for the tries that share it. */
  job: { key: string; id: string; task: number | null; name: string | null } | null;
  fate: Fate;
  startedAt: number | null;
  endedAt: number | null;
  /** By its own report, where that has seen all of its processes. */
  cpuSeconds: number | null;
  asked: Held & { memoryBytes: number | null; timeSeconds: number | null; atOnce?: number };
}

/** A try's part of one stay of its job. */
export interface Share extends Held {
  fate: Fate;
  seconds: number | null;
  /** In place of `seconds` while it runs: its start, in whole epoch seconds. */
  since: number | null;
  cpuSeconds: number | null;
  /** The scheduler has counted it. Otherwise it rests on the try's own clock, or on its request. */
  isCounted: boolean;
}

export interface Entry extends Try {
  /** One for each start of its job. The last is the try itself; a requeue cut the earlier ones short. */
  shares: Share[];
}
