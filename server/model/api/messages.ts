/** The socket's messages. */
import type { ClusterView, JobCheckView, JobChoice } from './cluster-views';
import type { LogView, RunView } from './views';

/** Chunks whose cell or attempts changed. After a gap in `sequence`, the page asks for the grid again. */
export interface GridChange {
  run: string;
  sequence: number;
  chunks: number[];
  cells: number[];
}

export type LogTarget = { run: string; chunk: number; attempt: number } | JobChoice;

/** An event that is worth a notification. */
export interface Announcement {
  /** Grows with each event of its run. */
  id: number;
  run: string;
  type: string;
  text: string;
}

export interface ServerMessages {
  announcement: (announcement: Announcement) => void;
  run: (run: RunView) => void;
  removed: (run: string) => void;
  clusters: (clusters: ClusterView[]) => void;
  /** The doctor's job on some cluster has news. */
  jobCheck: (check: JobCheckView) => void;
  /** The jobs of some cluster have changed. */
  jobs: () => void;
  /** A message has been added or tried, or their settings have changed. */
  notify: () => void;
  grid: (change: GridChange) => void;
  /** First the log's end, then what is added. A part that does not continue the one before replaces it. */
  log: (target: LogTarget, part: LogView | { problem: string }) => void;
}

/** A socket watches one run's grid and follows one log; null stops either. */
export interface ClientMessages {
  watch: (run: string | null) => void;
  /** After a break: asks for the announcements of the last so many milliseconds. */
  replay: (ms: number) => void;
  follow: (target: LogTarget | null) => void;
}
