/** `mergeTo` is carried out by a step of one chunk, so its job is retried, killed and outdated as any other. */
import type { ClusterConfig } from '../model/cluster/config';
import { defaultRetry } from '../model/run/retry-policy';
import { noResources, type RunSpec } from '../model/run/run';
import { sharedAxes } from '../model/steps/link';
import { mergeNameOf, stepNameOf, wholeNameOf } from '../model/steps/names';
import { quote } from '../model/text';
import { mebibyte } from '../model/units';
import { readResources } from './resources';
import type { Field } from './yaml-field';

interface MergeSite {
  cluster: ClusterConfig;
  /** The path of Node there. */
  node: string;
  resources: Field | undefined;
}

/** Null for a step that has no `mergeTo`. */
export function mergeSpecOf(owner: RunSpec, { cluster, node, resources }: MergeSite): RunSpec | null {
  const outputs = owner.outputs.flatMap(({ name, mergeTo }) =>
    mergeTo === undefined ? [] : { name, file: name, along: {}, keep: mergeTo },
  );
  // A mistake in them is reported even while nothing is merged.
  readResources(resources, noResources);
  if (outputs.length === 0) return null;
  const name = mergeNameOf(stepNameOf(owner));
  // It is billed as its step is, and keeps out of a queue that is for GPUs or several nodes.
  const { account, queue, gpus, tasks, nodes } = owner.resources;
  const defaults = {
    ...cluster.resources,
    account: account ?? cluster.resources.account,
    queue: (gpus ?? tasks ?? nodes) ? cluster.resources.queue : queue,
    memoryBytes: Math.min(2048 * mebibyte, cluster.maxMemoryBytes ?? Infinity),
    memoryHardBytes: null,
  };
  return {
    name: `${wholeNameOf(owner)}/${name}`,
    step: { name, whole: '', after: [stepNameOf(owner)], isMerge: true, typedLimit: null },
    upload: [],
    directory: null,
    setup: '',
    // With its trap handler, WebAssembly reserves 10 GB of addresses, which Grid Engine's h_vmem counts as memory.
    command: `${quote(node)} --max-semi-space-size=4 --disable-wasm-trap-handler "$CHUNKWATCH_SCRIPTS/merge.mjs"`,
    axes: [],
    maxRunning: null,
    grouping: null,
    ...readResources(resources, defaults),
    retry: defaultRetry,
    fetch: 'later',
    metrics: null,
    // glibc would reserve 64 MB more for each of Node's threads.
    env: [['MALLOC_ARENA_MAX', '1']],
    outputs,
    warnings: [],
  };
}

/** A later step that shares no axis waits for the merge too. */
export function waitingForMerges(spec: RunSpec, all: readonly RunSpec[]): RunSpec {
  if (!spec.step || spec.step.isMerge) return spec;
  const named = (name: string) => all.find((one) => stepNameOf(one) === name);
  const merges = spec.step.after.flatMap((name) => {
    const earlier = named(name);
    return earlier && named(mergeNameOf(name)) && sharedAxes(earlier, spec).length === 0 ? mergeNameOf(name) : [];
  });
  return { ...spec, step: { ...spec.step, after: [...new Set([...spec.step.after, ...merges])] } };
}
