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
  /** Null while a file is used. */
  pasted: null as string | null,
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

export const firstDraft = {
  script: noOwnWork,
  lines: noOwnWork,
  file: { text: Object.values(starters)[0] ?? '', folder: '~' },
  cluster: '',
  trial: '',
  /** The id of a run that must be done first. */
  after: '',
};

export type Draft = typeof firstDraft;

/** `north:sim/job.sbatch` lies on north. */
export function placeOf(typed: string): { cluster: string | undefined; path: string } {
  const [, cluster, path = typed] = /^([^/:]+):(.*)$/s.exec(typed) ?? [];
  return { cluster, path };
}

const given = (text: string) => text.trim() || undefined;
const givenNumber = (text: string) => (given(text) === undefined ? undefined : Number(text));

function ownWorkBody(way: 'script' | 'lines', work: OwnWork, cluster: string | undefined): LaunchBody | null {
  const { path, pasted } = work;
  if (!given(pasted ?? path)) return null;
  return {
    // A value of more than one line is the text itself.
    [way]: pasted === null ? path : pasted.replace(/\n?$/, '\n'),
    cluster: (pasted === null ? placeOf(path).cluster : undefined) ?? cluster,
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
  const work = way === 'file' ? { ...draft.file, cluster } : ownWorkBody(way, draft[way], cluster);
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
