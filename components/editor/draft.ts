/** What has been typed into New run, and the request that it makes. */
import type { InputOf } from '@/server/model/api/calls';
import { starters } from './starters';
import { wordsIn } from './words';

export const ways = ['script', 'lines', 'file'] as const;
export type Way = (typeof ways)[number];
export type LaunchBody = InputOf<'POST /plan'>['body'];

const noOwnWork = {
  /** CLUSTER:PATH, or a path on this machine. */
  path: '',
  pasted: '',
  /** Otherwise the path is used. */
  isPasted: false,
  args: '',
  array: '',
  name: '',
  directory: '',
  memory: '',
  time: '',
  cores: '',
  queue: '',
  maxRunning: '',
  groupBy: '',
};

/** A batch script, or a list of commands. */
export type OwnWork = typeof noOwnWork;

type RunFile = { text: string; folder: string };

const notYetSent = {
  cluster: '',
  trial: '',
  /** The id of a run that must be done first. */
  after: '',
  /** Of the last try to start this very draft, so that another try makes no second run. */
  key: null as string | null,
};

export const firstDraft = {
  /** The one that was last typed in. */
  way: 'script' as Way,
  script: noOwnWork,
  lines: noOwnWork,
  file: { text: Object.values(starters)[0] ?? '', folder: '~' },
  /** The text in `file` has been typed, and not only loaded. */
  isFileEdited: false,
  /** A typed run file that another has taken the place of. */
  replaced: null as RunFile | null,
  ...notYetSent,
};

export type Draft = typeof firstDraft;

/** Loads a run file into the editor, and keeps what was typed there. */
export const withFile = ({ file, isFileEdited, replaced }: Draft, loaded: RunFile): Partial<Draft> => ({
  file: loaded,
  isFileEdited: false,
  replaced: isFileEdited ? file : replaced,
});

/** What was typed for the other ways stays. */
export const afterStarting = (way: Way): Partial<Draft> => ({
  ...notYetSent,
  [way]: firstDraft[way],
  ...(way === 'file' && { isFileEdited: false }),
});

/** `north:sim/job.sbatch` lies on north. */
export function placeOf(typed: string): { cluster: string | undefined; path: string } {
  const [, cluster, path = typed.trim()] = /^([^/:]+):(.*)$/s.exec(typed.trim()) ?? [];
  return { cluster, path };
}

const given = (text: string) => text.trim() || undefined;
const givenNumber = (text: string) => (given(text) === undefined ? undefined : Number(text));

function ownWorkBody(way: 'script' | 'lines', work: OwnWork, cluster: string | undefined): LaunchBody | null {
  const { pasted, isPasted } = work;
  const path = work.path.trim();
  if (!given(isPasted ? pasted : path)) return null;
  return {
    // A value of more than one line is the text itself.
    [way]: isPasted ? pasted.replace(/\n?$/, '\n') : path,
    cluster: (isPasted ? undefined : placeOf(path).cluster) ?? cluster,
    args: given(work.args) === undefined ? undefined : wordsIn(work.args),
    array: given(work.array),
    name: given(work.name),
    directory: given(work.directory),
    memory: given(work.memory),
    time: given(work.time),
    queue: given(work.queue),
    cores: givenNumber(work.cores),
    maxRunning: givenNumber(work.maxRunning),
    groupBy: givenNumber(work.groupBy),
  };
}

/** Null until there is something to start. */
export function bodyOf(way: Way, draft: Draft): LaunchBody | null {
  const cluster = given(draft.cluster);
  const work =
    way === 'file'
      ? { text: draft.file.text, folder: given(draft.file.folder), cluster }
      : ownWorkBody(way, draft[way], cluster);
  const trial = draft.trial.includes('=') ? { where: wordsIn(draft.trial) } : { only: given(draft.trial) };
  return work && { ...work, ...trial, after: given(draft.after) };
}

/** What the form of each way in gets. */
export interface FormProps {
  draft: Draft;
  onChange: (change: Partial<Draft>) => void;
  /** Of the plan. */
  error: Error | null;
  warnings: readonly string[] | undefined;
}
