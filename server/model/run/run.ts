import type { SeriesProgress } from '../analysis/series';
import type { Action } from '../attempt/states';
import type { NotifySettings } from '../notify/settings';
import type { Range } from '../ranges';
import { wholeFolderOf } from '../steps/folders';
import { noTotals, type Totals } from '../usage/totals';
import type { Axis } from './axes';
import type { Collection } from './collection';
import { defaultRetry, type Lessons, type RetryPolicy } from './retry-policy';
import type { Script } from './script';
import type { Stall } from './stall';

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
  /**
   * Where those flags ask for memory or time: how much that was in all before any retry, and whether they do so in
   * place of chunkwatch's own flag.
   */
  inExtra?: Partial<Record<'memoryBytes' | 'timeSeconds', { amount: number; isAlone: boolean }>>;
  /** The memory in those flags gives way to `memoryBytes`, and is scaled to it. */
  scalesExtra?: boolean;
  /** How many of the job's chunks run side by side, and share all of this. */
  atOnce?: number;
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
  /** Where it is moved on the cluster, with `{axis}` filled in. It is then never fetched. */
  keep: string | null;
  /** Where a job on the cluster merges it to. It is then never fetched. */
  mergeTo?: string;
  /** Each chunk keeps its own file under this name, with `{axis}` filled in. */
  as?: string;
  /** For a text table, what cannot always be told from its files. */
  header?: boolean;
  delimiter?: string;
  comment?: string;
  /** It is startR's: of an array only the dimensions are kept, and its slices are even, with the longer ones first. */
  bare?: boolean;
  /** Each chunk keeps its own file, whatever that holds. */
  apart?: boolean;
  /** The chunks are APT's results, and each of their outputs becomes a cell array of this shape. */
  cells?: { shape: number[]; outputs: number };
}

export const isFetched = ({ keep, mergeTo }: Output) => keep === null && mergeTo === undefined;

export interface Upload {
  /** A file or folder on this machine. */
  from: string;
  /** Relative to the run's folder. */
  to: string;
  /** Shows whether it has changed. */
  digest: string;
}

/** The resources that may be typed as `{axis}`, by their names in a run file. */
export type Varying = Record<string, string>;

/** Chunks per job, or jobs in all. */
export type Grouping = { groupBy: number } | { jobs: number } | null;

/** How a chunk's log is read for figures: by a known parser, or by patterns with their names. */
export type LogMetrics = 'e3sm-io' | { phases: [string, string][]; values: [string, string][] };

/** What links a run to the others of its run file. */
interface Step {
  name: string;
  /** The id of the whole. It is empty until the run is started. */
  whole: string;
  /** The steps whose chunks it uses. A run file without steps is the step with no name. */
  after: string[];
  /** It carries out the `mergeTo` of the one step that it comes after. */
  isMerge?: true;
  /** Its `maxRunning` as the file has it, which `throttle` may have changed. */
  typedLimit: number | null;
}

/** A run file, or one of its steps, checked and with its defaults filled in. */
export interface RunSpec {
  /** Of a step, `climate/anomaly`. */
  name: string;
  step?: Step;
  /** Chunks whose values or work have changed, so that a try from before that version does not count. */
  changed?: { version: number; chunks: Range[] }[];
  upload: Upload[];
  directory: string | null;
  setup: string;
  /** It runs once in each job, before any chunk. */
  setupOnce?: string;
  command: string;
  script?: Script;
  axes: Axis[];
  maxRunning: number | null;
  grouping: Grouping;
  resources: Resources;
  varying: Varying;
  retry: RetryPolicy;
  fetch: 'live' | 'later';
  metrics: LogMetrics | null;
  env: [name: string, value: string][];
  outputs: Output[];
  /** Of the whole; its first step has it. It holds a secret, and never leaves the database. */
  notify?: Partial<NotifySettings>;
  /** What may not be meant as the run file says it. */
  warnings?: string[];
}

export type SetupKey = 'setup' | 'setupOnce';

/** The last version that changed a chunk's values or work, or else 0. */
export const changedInVersion = ({ changed }: RunSpec, chunk: number) =>
  changed?.findLast(({ chunks }) => chunks.some(([from, to]) => from <= chunk && chunk <= to))?.version ?? 0;

/** The `command` of a run whose chunks are the lines of a list. */
export const listCommand = 'eval "$CHUNK_LINE"';

/** Where a script or a list counts as submitted from. Null for any other run. */
export function submitFolderOf({ spec, folder }: Pick<Run, 'spec' | 'folder'>): string | null {
  return spec.script || spec.command === listCommand ? (spec.directory ?? wholeFolderOf(folder)) : null;
}

/** The spec of a run that something else launched. */
export function adoptedSpec(name: string, axes: Axis[], outputs: Output[] = []): RunSpec {
  const launch = {
    upload: [],
    directory: null,
    setup: '',
    command: '',
    maxRunning: null,
    grouping: null,
    varying: {},
    env: [],
    metrics: null,
  };
  return { ...launch, retry: defaultRetry, fetch: 'later', name, axes, outputs, resources: noResources };
}

/** Running sums over a run's attempts, so that its summary needs no query. */
export interface Tally {
  /** Of an adopted run: when its first job was submitted, and the most memory that one asked for. */
  firstAt?: number;
  askedBytes?: number;
  timed: number;
  seconds: number;
  longestSeconds: number;
  peakBytes: number | null;
  fetched: number;
  fetchedBytes: number;
  /** Done and confirmed, with outputs still on the cluster alone. */
  unfetched: number;
  /** A run that an earlier version stored gets it when it is loaded. */
  usage?: Totals;
}

/** An action on an adopted run, from when it is stored until its effect shows. */
export interface AdoptedIntent {
  action: Action;
  chunks: Range[];
  /** On the cluster's clock. Null until the run's tool or scheduler has taken it. */
  sentAt: number | null;
  /** Listings since then. */
  listings: number;
}

export interface Run {
  id: string;
  source: string;
  cluster: string;
  createdAt: number;
  spec: RunSpec;
  /** On the cluster; empty for a run of plain jobs. */
  folder: string;
  /** What its source must remember. Only that source's `originSchema` says what it is. */
  origin: unknown;
  /** Why the scheduler last refused the run's jobs. */
  refusal: string | null;
  /** The first failure in `setup`, in words, until the run is corrected. */
  setupFailure: string | null;
  /** Grows with every `resume --update`. */
  version: number;
  /** The version since which its jobs have been the same, where later ones only grew it or changed other steps. */
  sameSince: number | null;
  /** The run that must be done before this one starts. Null once it has been. */
  awaits: { id: string; name: string } | null;
  lessons: Lessons;
  /**
   * Whether `holdAfter` may still act, or else why it held the run, until that is resumed. `held` are the chunks that it
   * held, and that no action has reached since.
   */
  guard: { isArmed: boolean; message: string | null; held?: Range[] };
  tally: Tally;
  series: SeriesProgress;
  /** Seconds spent on the run as a whole. */
  spent: { setup: number; upload: number; transferBack: number; merge: number | null };
  collection: Collection;
  stall: Stall | null;
  intents: AdoptedIntent[];
  /** Some chunk has failed, now or earlier. */
  hasFailed: boolean;
  /** A digest of the held and killed chunks, as they were last written to the run's folder. */
  recordedHolds: string | null;
  /** A relay may be carrying it on, or one has stopped and may have sent messages. */
  relay: 'going' | 'stopped' | null;
}

/** What changes as a run goes. */
export type Progress = Omit<Run, 'id' | 'source' | 'cluster' | 'createdAt' | 'folder' | 'spec' | 'origin'>;

export const noProgress: Progress = {
  refusal: null,
  setupFailure: null,
  version: 1,
  sameSince: null,
  awaits: null,
  lessons: {},
  guard: { isArmed: true, message: null },
  tally: {
    timed: 0,
    seconds: 0,
    longestSeconds: 0,
    peakBytes: null,
    fetched: 0,
    fetchedBytes: 0,
    unfetched: 0,
    usage: noTotals,
  },
  series: { curves: [], revision: 0, omissions: {} },
  spent: { setup: 0, upload: 0, transferBack: 0, merge: null },
  collection: { request: null, mergedAt: null, results: [], gaps: [], removed: false, message: null },
  stall: null,
  intents: [],
  hasFailed: false,
  recordedHolds: null,
  relay: null,
};

/** Chunks with the same number share a job. */
export function groupOf(grouping: Grouping, chunk: number, total: number): number {
  if (!grouping) return chunk;
  return Math.floor('groupBy' in grouping ? (chunk - 1) / grouping.groupBy : ((chunk - 1) * grouping.jobs) / total);
}
