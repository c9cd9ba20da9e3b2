/** Which tabs a run has. */
import type { RunScope } from './scope';

type Runs = Pick<RunScope, 'whole' | 'run'>;

const always = () => true;

/** In their order, each with whether it has anything to show. */
const appears = {
  grid: always,
  tree: always,
  table: always,
  curves: ({ run }) => run.series.curves.length > 0,
  pictures: ({ run }) => run.pictures.length > 0,
  timing: always,
  cost: always,
  outputs: always,
  events: always,
} satisfies Record<string, (runs: Runs) => boolean>;

export type Tab = keyof typeof appears;

export const allTabs = Object.keys(appears) as Tab[];

export const tabsOf = (runs: Runs) => allTabs.filter((tab) => appears[tab](runs));
