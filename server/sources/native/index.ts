/** chunkwatch's own runs. The user's are taken over and launched from here on; someone else's are only watched. */
import { badInput } from '../../model/errors';
import { adoptedSpec } from '../../model/run/run';
import { ownFolder } from '../../model/steps/folders';
import type { SourceKind } from '../source';
import { type NativeOrigin, nativeOrigin } from './origin';
import { readRuns } from './read';
import { observeWatched } from './watched';

export const native: SourceKind<NativeOrigin> = {
  name: 'native',
  recognise: { tool: 'chunkwatch', marker: `${ownFolder}/run.json` },
  originSchema: nativeOrigin,
  readsFiles: false,

  /** Nothing is taken that could be run. */
  async adopt({ path, isForeign }, { host }) {
    const [{ spec }] = await readRuns(host, path);
    if (spec.step && isForeign) throw badInput(`${path} is a run of steps, which only its owner can adopt.`);
    const { name, axes, outputs, retry } = spec;
    return { folder: path, origin: { isForeign: true }, spec: { ...adoptedSpec(name, axes, outputs), retry } };
  },

  observe: observeWatched,
  act: () => Promise.resolve({ reached: [] }),
};
