// The database stores positions in these two lists: append, never reorder.
export const chunkStates = [
  'waiting',
  'queued',
  'held',
  'running',
  'suspended',
  'finishing',
  'done',
  'failed',
  'killed',
  'skipped',
] as const;
export const causes = [
  'memory',
  'time',
  'node',
  'exit',
  'signal',
  'start',
  'submit',
  'output',
  'lost',
  'unknown',
] as const;

export const runStates = ['running', 'held', 'failed', 'killed', 'done'] as const;

export type ChunkState = (typeof chunkStates)[number];
export type Cause = (typeof causes)[number];
export type RunState = (typeof runStates)[number];
export type Counts = Record<ChunkState, number>;

/** Most urgent first: a group of chunks shows the first of these that it holds. */
export const byUrgency: readonly ChunkState[] = [
  'failed',
  'killed',
  'suspended',
  'held',
  'running',
  'finishing',
  'queued',
  'waiting',
  'done',
  'skipped',
];

export const actions = ['kill', 'hold', 'resume'] as const;
export type Action = (typeof actions)[number];

/** What can be done to a run besides collecting and forgetting it. */
export const abilities = [
  ...actions,
  'correct',
  'throttle',
  'redo',
  'mark-done',
  'remove-files',
  'run-again',
  'skip',
] as const;
export type Ability = (typeof abilities)[number];

/** Its job has begun, so to end it loses work. */
export const startedStates: readonly ChunkState[] = ['running', 'suspended', 'finishing'];

/** The states in which an action reaches a chunk; it skips the others. */
export const reachedBy: Record<Action, readonly ChunkState[]> = {
  kill: ['waiting', 'queued', 'held', 'running', 'suspended', 'finishing'],
  hold: ['waiting', 'queued'],
  resume: ['held', 'suspended', 'failed', 'killed'],
};

/** A resume is these two together. */
export const resumeParts = ['release', 'again'] as const;
export type ResumePart = (typeof resumeParts)[number];

/** What a button or a command stands for. */
export const verbs = [...actions, ...resumeParts] as const;
export type Verb = (typeof verbs)[number];

export const reachedByVerb: Record<Verb, readonly ChunkState[]> = {
  ...reachedBy,
  release: ['held', 'suspended'],
  again: ['failed', 'killed'],
};

export const causeNames: Record<Cause, string> = {
  memory: 'out of memory',
  time: 'out of time',
  node: 'node failure',
  exit: 'exited with an error',
  signal: 'ended by a signal',
  start: 'could not start',
  submit: 'refused by the scheduler',
  output: 'output missing',
  lost: 'lost',
  unknown: 'unknown cause',
};

/** A cell is one byte for a chunk: its state in the low four bits, and its cause (0 for none) in the high four. */
export function toCell(state: ChunkState, cause: Cause | null = null): number {
  return chunkStates.indexOf(state) | (cause === null ? 0 : (causes.indexOf(cause) + 1) << 4);
}

/** What a chunk is while it has no job. `without-inputs` is skipped, for as long as all its inputs from some step are. */
export type Rest = 'waiting' | 'held' | 'killed' | 'skipped' | 'without-inputs';

/** The mark lies where a cause would, and is none. */
export const cellAtRest = (rest: Rest) => (rest === 'without-inputs' ? toCell('skipped') | (15 << 4) : toCell(rest));

export function stateOfCell(cell: number): ChunkState {
  return chunkStates[cell & 15] ?? 'waiting';
}

export function causeOfCell(cell: number): Cause | null {
  return causes[(cell >> 4) - 1] ?? null;
}

export function noCounts(): Counts {
  return Object.fromEntries(chunkStates.map((state) => [state, 0])) as Counts;
}

export function countCells(cells: Iterable<number>): Counts {
  const counts = noCounts();
  for (const cell of cells) counts[stateOfCell(cell)]++;
  return counts;
}

export function sumCounts(counts: Counts, states: readonly ChunkState[]): number {
  return states.reduce((sum, state) => sum + counts[state], 0);
}

export const countStates = (counts: Counts) => sumCounts(counts, chunkStates);

export function mostUrgent(counts: Counts): ChunkState {
  return byUrgency.find((state) => counts[state] > 0) ?? 'done';
}

/**
 * `unsettled`: some result or action still awaits the scheduler's confirmation, or a transfer.
 * `isStalled`: nothing will submit the chunks that wait, so they are as good as held.
 */
export function runStateOf(counts: Counts, unsettled: boolean, isStalled: boolean): RunState {
  if (unsettled || sumCounts(counts, ['queued', 'running', 'finishing']) > 0) return 'running';
  if (counts.waiting > 0) return isStalled ? 'held' : 'running';
  if (counts.held + counts.suspended > 0) return 'held';
  if (counts.failed > 0) return 'failed';
  return counts.killed > 0 ? 'killed' : 'done';
}

/** Of several runs together. */
export const jointState = (states: readonly RunState[]) => runStates.find((one) => states.includes(one)) ?? 'done';

export function addCounts(all: readonly Counts[]): Counts {
  const counts = noCounts();
  for (const own of all) for (const state of chunkStates) counts[state] += own[state];
  return counts;
}

/** From finished to not started, so that a bar fills from the left. */
export const byProgress: readonly ChunkState[] = [
  'done',
  'skipped',
  'failed',
  'killed',
  'finishing',
  'running',
  'suspended',
  'held',
  'queued',
  'waiting',
];

export const statesIn = (counts: Counts) => byProgress.filter((state) => counts[state] > 0);

export const describeCounts = (counts: Counts) =>
  statesIn(counts)
    .map((state) => `${counts[state].toLocaleString('en')} ${state}`)
    .join(', ');
