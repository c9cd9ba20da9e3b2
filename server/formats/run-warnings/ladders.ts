/** Warnings about the ladders of `retry`. */
import type { ClusterConfig } from '../../model/cluster/config';
import { totalChunks } from '../../model/run/axes';
import { axesNamedIn, variedFor } from '../../model/run/resources';
import { rungAbove } from '../../model/run/retry';
import type { Resources, RunSpec } from '../../model/run/run';
import { exactDuration, typedSize } from '../../model/units';
import type { Reading } from './reading';

const ladders = {
  memory: {
    setting: 'maxMemory',
    typed: typedSize,
    request: ({ memoryBytes, memoryHardBytes }: Resources) => memoryBytes ?? memoryHardBytes,
    ceiling: ({ maxMemoryBytes }: ClusterConfig) => maxMemoryBytes,
  },
  time: {
    setting: 'maxTime',
    typed: exactDuration,
    request: ({ timeSeconds }: Resources) => timeSeconds,
    ceiling: ({ maxTimeSeconds }: ClusterConfig) => maxTimeSeconds,
  },
};

/** A ladder is of use if it helps the chunk that asks for least. Zero where the site's default applies. */
function leastRequest({ resources, varying, axes }: RunSpec, request: (resources: Resources) => number | null): number {
  const used = axesNamedIn(varying, axes);
  let least = Infinity;
  for (let chunk = 1; chunk <= totalChunks(used); chunk++)
    least = Math.min(least, request(variedFor(resources, varying, used, chunk)) ?? 0);
  return least;
}

function ladderProblem(key: keyof typeof ladders, spec: RunSpec, cluster: ClusterConfig): string | null {
  const rungs = spec.retry[key];
  if (!rungs?.length) return null;
  const { setting, typed } = ladders[key];
  const request = leastRequest(spec, ladders[key].request);
  const ceiling = ladders[key].ceiling(cluster);
  const never = `a chunk that runs out of ${key} never gets more`;
  const example = (...amounts: number[]) => {
    const allowed = amounts.map((amount) => (ceiling && ceiling > request ? Math.min(amount, ceiling) : amount));
    return `Example: ${key}: [${[...new Set(allowed)].map(typed).join(', ')}]`;
  };

  const first = rungAbove(rungs, request, null);
  if (first === null)
    return `no rung is above the ${typed(request)} that is asked for, so ${never}. Each rung is a larger request. ${example(2 * request, 4 * request)}`;
  if (ceiling && first > ceiling) {
    const raise = `Raise that in config.yaml. Example: ${setting}: ${typed(Math.max(...rungs))}`;
    const above = `every larger rung is above the ${setting} of ${cluster.name}`;
    return rungAbove(rungs, request, ceiling) === null
      ? `${above}, ${typed(ceiling)}, so ${never}. ${raise}`
      : `${above}, so a chunk gets more only once, with ${typed(ceiling)}. ${raise}`;
  }
  const twice = rungs.find((rung, i) => rung > request && rung === rungs[i - 1]);
  return twice
    ? `${typed(twice)} is there twice, and gives only one try. Each rung is a larger request. ${example(twice, 2 * twice)}`
    : null;
}

export function ladderWarnings({ keys, spec }: Reading, cluster: ClusterConfig): string[] {
  const fields = new Map(keys.retry?.entries(''));
  return (['memory', 'time'] as const).flatMap((key) => {
    const problem = ladderProblem(key, spec, cluster);
    return (problem && fields.get(key)?.say(problem)) ?? [];
  });
}
