/** chunkwatch's own runs. The user's are taken over and launched from here on; someone else's are only watched. */
import { ownFolder } from '../../formats/run-file';
import { adoptedSpec } from '../../model/run/run';
import type { SourceKind } from '../source';
import { type NativeOrigin, nativeOrigin } from './origin';
import { readRun } from './read';
import { observeWatched } from './watched';

export const native: SourceKind<NativeOrigin> = {
  name: 'native',
  recognise: { tool: 'chunkwatch', marker: `${ownFolder}/run.json` },
  originSchema: nativeOrigin,
  readsFiles: false,

  /** Nothing is taken that could be run. */
  async adopt({ path }, { host }) {
    const { name, axes, outputs, retry } = (await readRun(host, path)).spec;
    return { folder: path, origin: { isForeign: true }, spec: { ...adoptedSpec(name, axes, outputs), retry } };
  },

  observe: observeWatched,
  act: () => Promise.resolve({ reached: [] }),
};
