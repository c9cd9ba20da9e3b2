import type { Axis } from './axes';

/** What one job asks for. Null leaves the choice to the site. */
export interface Resources {
  /** Per task. */
  cores: number | null;
  /** MPI ranks, and the nodes that they are spread over. */
  tasks: number | null;
  nodes: number | null;
  /** Per node. */
  gpus: number | null;
  /** Per node, however the site counts it. It is also the limit, unless `memoryHardBytes` is set. */
  memoryBytes: number | null;
  memoryHardBytes: number | null;
  timeSeconds: number | null;
  /** When the job is warned, by a signal, that its time is running out. */
  timeSoftSeconds: number | null;
  queue: string | null;
  account: string | null;
  /** The job runs on these only. */
  hosts: string[];
  /** The scheduler's own flags, one directive each. */
  extra: string[];
}

export const noResources: Resources = {
  cores: null,
  tasks: null,
  nodes: null,
  gpus: null,
  memoryBytes: null,
  memoryHardBytes: null,
  timeSeconds: null,
  timeSoftSeconds: null,
  queue: null,
  account: null,
  hosts: [],
  extra: [],
};

export interface Output {
  name: string;
  /** Relative to $CHUNK_OUT. */
  file: string;
  /** Axis → the dimension that it is joined along. */
  along: Record<string, string>;
}

export interface Upload {
  /** A file or folder on this machine. */
  from: string;
  /** Relative to the run's folder. */
  to: string;
}

/** A run file, checked and with its defaults filled in. */
export interface RunSpec {
  name: string;
  upload: Upload[];
  directory: string | null;
  setup: string;
  command: string;
  axes: Axis[];
  maxRunning: number | null;
  resources: Resources;
  env: [name: string, value: string][];
  outputs: Output[];
}

/** The spec of a run that something else launched. */
export function adoptedSpec(name: string, axes: Axis[], outputs: Output[] = []): RunSpec {
  const launch = { upload: [], directory: null, setup: '', command: '', maxRunning: null, env: [] };
  return { ...launch, name, axes, outputs, resources: noResources };
}

/** Running sums over a run's attempts, so that its summary needs no query. */
export interface Tally {
  timed: number;
  seconds: number;
  squaredSeconds: number;
  peakBytes: number | null;
  fetched: number;
  fetchedBytes: number;
  /** Done and confirmed, with outputs still on the cluster alone. */
  unfetched: number;
}

export interface Run {
  id: string;
  source: string;
  cluster: string;
  createdAt: number;
  spec: RunSpec;
  /** On the cluster; empty for a run of plain jobs. */
  folder: string;
  /** For an adopted run: what its source must remember. */
  origin: unknown;
  /** Why the scheduler last refused the run's jobs. */
  refusal: string | null;
  tally: Tally;
  /** Seconds spent on the run as a whole. */
  spent: { setup: number; upload: number; transferBack: number };
}

/** One submission: a dense array, from task 1 to `size`, whose chunks all ask for the same. */
export interface JobArray {
  number: number;
  /** Unique, and stored before submitting, so that a job whose reply was lost can be found. */
  name: string;
  /** `sent`: perhaps submitted. `dropped`: given up, and its attempts are being revoked. */
  state: 'sent' | 'accepted' | 'dropped';
  jobId: string | null;
  /** The scheduler knows it as a plain job, with no task number. */
  plain: boolean;
  /** The name of the file that the scheduler writes for a task, with % for its number. */
  output: string;
  resources: Resources;
  size: number;
  /** How many tasks the scheduler is told to run at once. */
  throttle: number | null;
  /** How many may really be running: lowering a throttle stops none of them. */
  ceiling: number | null;
  /** For `sent`: what the submit command said, and how many listings since have lacked the job. */
  doubt: { message: string; refused: boolean; looks: number } | null;
}

/** The number by which the scheduler knows one of an array's tasks. */
export function taskOf(array: JobArray, task: number): number | null {
  return array.plain ? null : task;
}
