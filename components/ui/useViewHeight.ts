import { useSyncExternalStore } from 'react';

/** What a run's heading, summary and tabs usually take. In a low window the page scrolls instead. */
const aroundView = 390;

function onResize(listener: () => void) {
  addEventListener('resize', listener);
  return () => removeEventListener('resize', listener);
}

const viewHeight = () => Math.round(Math.max(240, 0.65 * innerHeight, innerHeight - aroundView));

/** The height for a table or a grid. It goes by the window alone, so that a new failure above does not reshape it. */
export const useViewHeight = () => useSyncExternalStore(onResize, viewHeight, () => 0);
