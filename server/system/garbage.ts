import { setFlagsFromString } from 'node:v8';
import { runInNewContext } from 'node:vm';

let collect: ((options: { type: 'minor' }) => void) | undefined;

/**
 * Frees the buffers that were made a moment ago, which is quick. V8 would wait until they add up to so much that it
 * goes through the whole heap instead, and in a large transfer that takes twice as long as all the rest.
 */
export function dropYoungGarbage(): void {
  if (!collect) {
    setFlagsFromString('--expose-gc');
    collect = runInNewContext('gc') as typeof collect;
  }
  collect?.({ type: 'minor' });
}
