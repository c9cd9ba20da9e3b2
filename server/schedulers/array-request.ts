import type { Range } from '../model/ranges';
import type { Resources } from '../model/run/run';

export interface ArrayRequest {
  name: string;
  size: number;
  /** Of its tasks, where they are not 1 to `size`. */
  numbers?: Range[];
  /** It is one job, with no task number. */
  plain?: boolean;
  /** It runs a batch script of the user's. */
  isScript?: boolean;
  throttle: number | null;
  resources: Resources;
}
