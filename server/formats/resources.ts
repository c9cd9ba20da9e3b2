import type { Resources } from '../model/run';
import { parseDuration, parseSize } from '../model/units';
import type { Field } from './yaml-field';

/** Goes into a scheduler's directives, where nothing can be quoted. */
export const directiveWord = /^\w[\w.,@*+-]*$/;

export function readResources(field: Field | undefined, defaults: Resources): Resources {
  const keys = field?.keys(['cores', 'memory', 'time', 'queue'], 'resources: {memory: 2G, time: 30m}') ?? {};
  return {
    ...defaults,
    cores: keys.cores?.count('cores: 4', 100_000) ?? defaults.cores,
    memoryBytes: keys.memory?.parsed(parseSize, 'memory: 2G') ?? defaults.memoryBytes,
    timeSeconds: keys.time?.parsed(parseDuration, 'time: 30m') ?? defaults.timeSeconds,
    queue: keys.queue?.matching(directiveWord, "is not a queue's name", 'queue: short') ?? defaults.queue,
  };
}
