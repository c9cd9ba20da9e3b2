import { contents } from '../contents';

// The reader's clock may be behind.
const now = Math.min(Date.parse(contents.madeAt), Date.now());

/** In place of ui/useNow.ts: time stands still, so that nothing seems to have gone on. */
export const useNow = () => now;
