/** The keys of a run file, each with a few words on it. The readers accept these, and the editor and the JSON Schema offer them. */
import type { Channel } from '../notify/settings';

const common = {
  upload: 'files to copy to the cluster',
  directory: 'where the command runs',
  setup: 'shell code before the command',
  setupOnce: 'shell code that runs once in each job',
  command: 'what each chunk runs',
  script: 'a batch script, in place of command',
  args: "the script's arguments",
  lines: 'a file of commands, one a chunk',
  axes: 'the values that chunks differ by',
  combine: 'every combination, or zip for pairs',
  table: 'a CSV file, with a chunk a row',
  comment: "what begins the table's comments",
  groupBy: 'chunks per job',
  jobs: 'jobs in all',
  atOnce: "a job's chunks side by side",
  maxRunning: 'jobs at once',
  resources: 'what each job asks for',
  env: 'further variables',
  retry: 'what is tried again',
  outputs: 'the files that chunks write',
  fetch: 'when to fetch: live, or later',
  metrics: 'figures to read from the log',
  mergeResources: 'what the job of mergeTo asks for',
};

const hints = {
  top: {
    name: "the run's name",
    cluster: 'the cluster that it runs on',
    ...common,
    steps: 'parts that wait for each other',
    notify: 'where its messages go',
  },
  step: { after: 'the steps that it waits for', each: 'the axes that it keeps', ...common },
  resources: {
    cores: 'cores per task',
    tasks: 'MPI ranks',
    nodes: 'nodes to spread the tasks over',
    gpus: 'GPUs per node',
    memory: 'memory per node',
    memoryHard: 'the limit, if above memory',
    time: 'the time limit of a job',
    timeSoft: 'when the job is warned',
    queue: 'the queue or partition',
    account: 'the account that is charged',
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
    learn: 'whether all ask for what most needed',
    holdAfter: 'like failures that hold the rest',
  },
  output: {
    file: 'its name in $CHUNK_OUT',
    along: 'the dimension of each axis',
    keep: 'a path on the cluster for each',
    mergeTo: 'a path on the cluster for all',
    as: "a name for each chunk's file",
    header: 'whether the table has one',
    delimiter: 'the sign between its columns',
    comment: 'what begins its comments',
  },
  axis: {
    count: '1 to this number',
    size: 'the length of a range to cut up',
    parts: 'how many parts to cut it into',
    from: 'the first value',
    to: 'the last value',
    step: 'the distance between values',
    files: 'a pattern on the cluster',
  },
  metrics: { phases: 'patterns for seconds', values: 'patterns for other figures' },
  notify: {
    webhook: 'an address to post to',
    mail: 'an address to write to',
    command: 'a command for this machine',
  } satisfies Record<Channel, string>,
};

export type Place = keyof typeof hints;
export type KeyIn<Where extends Place> = keyof (typeof hints)[Where] & string;

export const keysIn = <Where extends Place>(place: Where) => Object.keys(hints[place]) as KeyIn<Where>[];

export const hintsIn = (place: Place): [key: string, hint: string][] => Object.entries(hints[place]);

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
  return place ? hintsIn(place) : [];
}
