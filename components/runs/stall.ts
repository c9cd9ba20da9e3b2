/** Runs that cannot go on by themselves. */
import type { RunView } from '@/server/model/api/views';

/** Chunks wait, and nothing will submit them. */
export const isStalled = ({ state, counts }: RunView) => state === 'held' && counts.waiting > 0;

/** Its folder, or the scripts in it, must be written anew before anything is resumed. */
export const needsFolder = ({ stall }: RunView) => stall?.remedy === 'update';
