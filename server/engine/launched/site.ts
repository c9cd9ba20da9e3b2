import type { ClusterConfig } from '../../model/cluster/config';
import type { Scheduler } from '../../schedulers/scheduler';
import type { TraceReading } from '../../sources/native/history';
import type { RunFolder } from '../../sources/native/run-folder';
import type { Clock } from '../../system/clock';
import type { Cluster } from '../clusters/cluster';
import type { Absences } from './absences';
import type { LastTold } from './last-told';
import type { Turns } from './turns';

/** Where a launched run goes on: its cluster as that is now configured, and its folder there. */
export interface Site {
  cluster: Cluster;
  config: ClusterConfig;
  folder: RunFolder;
  clock: Clock;
  told: LastTold;
  absences: Absences;
  turns: Turns;
}

export const traceReading = (scheduler: Scheduler | null, memoryPatterns: readonly string[]): TraceReading => ({
  memoryPatterns,
  readNotice: (output) => scheduler?.readNotice?.(output) ?? null,
});
