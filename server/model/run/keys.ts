/** The keys of a run file, each with a few words on it. The readers accept these, and the editor completes them. */
import type { Channel } from '../notify/settings';

const common = {
  upload: 'files to copy to the cluster',
  directory: 'where the command runs',
  setup: 'shell code before the command',
  command: 'what each chunk runs',
  script: 'a batch script, for command',
  args: "the script's arguments",
  lines: 'a list of commands, for command',
  axes: 'the values that chunks differ by',
  combine: 'zip pairs the axes up',
  table: 'a CSV file, with a chunk a row',
  comment: "what begins the table's comments",
  groupBy: 'chunks per job',
  jobs: 'jobs in all',
  maxRunning: 'jobs at once',
  resources: 'what each job asks for',
  env: 'further variables',
  retry: 'what is tried again',
  outputs: 'the files that chunks write',
  fetch: 'live, or later',
  metrics: 'figures to read from the log',
  mergeResources: 'what the job of mergeTo asks for',
};

const hints = {
  top: {
    name: 'of the run',
    cluster: 'where it runs',
    ...common,
    steps: 'parts that wait for each other',
    notify: 'where its messages go',
  },
  step: { after: 'the steps that it waits for', each: 'the axes that it keeps', ...common },
  resources: {
    cores: 'per task',
    tasks: 'MPI ranks',
    nodes: 'that the tasks are spread over',
    gpus: 'per node',
    memory: 'per node, as in 4G',
    memoryHard: 'the limit, if above memory',
    time: 'as in 1h30m',
    timeSoft: 'when the job is warned',
    queue: 'or partition',
    account: 'that is charged',
    hosts: 'the only nodes to run on',
    extra: "the scheduler's own flags",
  },
  retry: {
    memory: 'a ladder, as in [4G, 8G]',
    time: 'a ladder, as in [1h, 4h]',
    continue: 'tries from a checkpoint',
    node: "tries after a node's failure",
    exit: 'tries after an error',
    memoryPercent: 'the share that counts as full',
    memoryPatterns: 'last words that mean memory',
    learn: 'false never raises for all',
    holdAfter: 'like failures that hold the rest',
  },
  output: {
    file: 'its name in $CHUNK_OUT',
    along: 'the dimension of each axis',
    keep: 'a path on the cluster for each',
    mergeTo: 'a path on the cluster for all',
    as: "a name for each chunk's file",
    header: 'whether the table has one',
    delimiter: 'between its columns',
    comment: 'what begins its comments',
  },
  axis: {
    count: '1 to this number',
    size: 'of a range to cut into parts',
    parts: 'how many',
    from: 'the first value',
    to: 'the last value',
    step: 'between values',
    files: 'a pattern on the cluster',
  },
  metrics: { phases: 'patterns for seconds', values: 'patterns for other figures' },
  notify: {
    webhook: 'an address to post to',
    mail: 'an address to write to',
    command: 'to run on this machine',
  } satisfies Record<Channel, string>,
};

type Place = keyof typeof hints;
export type KeyIn<Where extends Place> = keyof (typeof hints)[Where] & string;

export const keysIn = <Where extends Place>(place: Where) => Object.keys(hints[place]) as KeyIn<Where>[];

/** A `*` is a name that the user chooses. */
const places = new Map<string, Place>([
  ['resources', 'resources'],
  ['mergeResources', 'resources'],
  ['retry', 'retry'],
  ['metrics', 'metrics'],
  ['notify', 'notify'],
  ['outputs.*', 'output'],
  ['axes.*', 'axis'],
  ['steps.*', 'step'],
]);

/** The keys that may follow these, as in `['steps', 'align', 'retry']`, with their hints. */
export function keysUnder(path: readonly string[]): [key: string, hint: string][] {
  const [first, ...rest] = path[0] === 'steps' && path.length > 2 ? path.slice(2) : path;
  const place = first === undefined ? 'top' : places.get([first, ...rest.map(() => '*')].join('.'));
  return place ? Object.entries(hints[place]) : [];
}
