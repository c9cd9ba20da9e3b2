/** Warnings about what the chunks of a job share: `setupOnce`, and the cores that `atOnce` needs. */
import type { ClusterConfig } from '../../model/cluster/config';
import { inputsVariable, ownVariables, variableNames } from '../../model/run/axes';
import { chunksPerJob } from '../../model/run/batches';
import { piecesOf } from '../shell-text';
import { placeholdersIn, type Reading } from './reading';

function setupOnceWarning({ spec, axes, keys }: Reading): string | undefined {
  const ofChunks = [...axes.flatMap(variableNames), ...ownVariables, inputsVariable];
  // The body of a function runs later, in a chunk.
  if (/\(\)\s*[{(]|^\s*function\s/m.test(spec.setupOnce ?? '')) return undefined;
  for (const { kind, text, index } of piecesOf(spec.setupOnce ?? '')) {
    if (kind !== 'code' && kind !== 'double') continue;
    const [used] = [
      ...[...text.matchAll(/(?<!\\)\$\{?(CHUNK_\w+)/g)]
        .filter(([, name = '']) => name !== 'CHUNK_RUN_DIR' && ofChunks.includes(name))
        .map((match) => ({ typed: `$${match[1]}`, index: match.index })),
      ...placeholdersIn(text, axes),
    ];
    if (used)
      return keys.setupOnce?.say(
        `this runs before any chunk, so ${used.typed} has no value here. Move that line to "setup".`,
        index + used.index,
      );
  }
  return undefined;
}

function atOnceWarning({ spec, keys }: Reading, cluster: ClusterConfig): string | undefined {
  const { atOnce = 1, cores, tasks, nodes, extra } = spec.resources;
  if (spec.grouping && 'groupBy' in spec.grouping && spec.grouping.groupBy < atOnce)
    return keys.atOnce?.say(
      `a job has only ${spec.grouping.groupBy} chunks, so no more run at once. Example: groupBy: ${4 * atOnce}`,
    );
  const asksForCores = (cores ?? tasks ?? nodes ?? spec.varying.cores ?? extra[0]) !== undefined;
  if (Math.min(atOnce, chunksPerJob(spec)) === 1 || asksForCores || cluster.scheduler === 'local') return undefined;
  return keys.atOnce?.say(
    `resources are for the whole job, so these chunks may all share one core. Example: resources: {cores: ${atOnce}}`,
  );
}

export const sharingWarnings = (reading: Reading, cluster: ClusterConfig): string[] =>
  [setupOnceWarning(reading), atOnceWarning(reading, cluster)].filter((warning) => warning !== undefined);
