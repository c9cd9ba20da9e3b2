/** The cores, GPUs and nodes of a job. Grid Engine records only its slots and its requests. */

export interface Counting {
  /** The parallel environment that stays on one node. */
  threads: string | null;
  /** The site's name for a GPU, and whether a request counts for each slot. */
  gpus: { name: string; isPerSlot: boolean } | null;
}

export const unknownCounting: Counting = { threads: null, gpus: null };

/** `settings` hold `qconf -sc`, whose sixth column says how a resource is consumed. */
export function countingIn(settings: string, threads: string | undefined, gpus: string | undefined): Counting {
  const consumed = gpus && new RegExp(`^${gpus}(?: +\\S+){4} +(\\S+)`, 'm').exec(settings)?.[1];
  return { threads: threads ?? null, gpus: gpus ? { name: gpus, isPerSlot: consumed === 'YES' } : null };
}

export function heldBy(slots = '', requests = '', environment: string | undefined, { threads, gpus }: Counting) {
  const cores = Number(slots);
  const asked = gpus && new RegExp(`(?:^|[ ,])${gpus.name}=(\\d+)`).exec(requests)?.[1];
  const otherwise = /gpu|cuda/i.test(requests) ? null : 0;
  return {
    cores,
    gpus: asked ? Number(asked) * (gpus.isPerSlot ? cores : 1) : otherwise,
    nodes: cores === 1 || environment === threads ? 1 : null,
  };
}
