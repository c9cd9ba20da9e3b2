/**
 * A turn as the relay reads it: lines of fields between tabs, the first of which says what the line is.
 *
 *   going PLAN VERSION          first, unless the relay is to stop
 *   set NAME VALUE              a setting, and `list NAME VALUE` one more entry of a list
 *   note NAME VALUE             what the relay may change
 *   step S NAME VALUE           a setting of a step, and `kind K NAME VALUE` of a kind of job
 *   text K FILE LINE            a line of a kind's job.sh, array.json or submit
 *   array S A FOLDER NAME CEILING IS-SENT IS-GROUPED OUTPUT
 *   chunks S FROM TO STATE ARRAY TRIES KIND NODES CONTINUES CAUSE
 *   draft FROM TO               an array that the turn's maker has written, and its place
 */
import { relative } from 'node:path/posix';
import { runStates } from '../model/attempt/states';
import { messageKey } from '../model/notify/message';
import { type BatonStep, type Kind, marks } from '../model/relay/baton';
import { arrayName, chunksPerJob } from '../model/run/batches';
import type { Run } from '../model/run/run';
import { stepNameOf } from '../model/steps/names';
import { typedDuration, typedSize } from '../model/units';
import { arrayFolder, ownPath, relayFolderOf } from '../sources/native/layout';
import { jobText } from '../sources/native/stage';
import type { Form, Forms, Handover } from './relay-folder';

type Field = string | number | boolean | null;

export const line = (...fields: Field[]) =>
  `${fields.map((field) => (typeof field === 'boolean' ? Number(field) : (field ?? ''))).join('\t')}\n`;

export const settings = (head: Field[], values: Record<string, Field>) =>
  Object.entries(values).map(([name, value]) => line(...head, name, value));

export const endless = 1e9;

function stepLines({ run, nextArray, holdAfter, arrays, stretches }: BatonStep, s: number): string[] {
  const { spec } = run;
  const within = (path: string) => relative(relayFolderOf(run.folder), path);
  return [
    ...settings(['step', s], {
      folder: within(ownPath(run.folder)),
      name: stepNameOf(spec),
      address: spec.step ? `${spec.step.whole}/${spec.step.name}` : run.id,
      'array name': arrayName(spec.name, run.id, marks.array),
      'most running': spec.maxRunning,
      'hold after': holdAfter,
      'retries exit': spec.retry.exit,
      'has inputs': Boolean(spec.step?.after.length),
      'is merge': spec.step?.isMerge ?? null,
    }),
    line('note', `next ${s}`, nextArray),
    // One with a line break matches no line.
    ...spec.retry.memoryPatterns.flatMap((text) => (text.includes('\n') ? [] : line('list', `patterns ${s}`, text))),
    ...arrays.map(({ number, name, ceiling, size, state, grouped, output }) => {
      const folder = within(arrayFolder(run.folder, number));
      return line('array', s, number, folder, name, ceiling ?? size, state === 'accepted', grouped, output);
    }),
    // chunkwatch had lowered these for an array that the relay may not need.
    ...arrays.flatMap(({ number, throttle, ceiling }) =>
      (throttle ?? 0) < (ceiling ?? 0) ? line('note', `raised ${s} ${number}`, 1) : [],
    ),
    ...stretches.map(({ from, to, state, array, tries, kind, nodes, continues, cause }) =>
      line('chunks', s, from, to, state, array, tries, kind, nodes, continues, cause),
    ),
  ];
}

function formLines(name: Field, run: Run, { array, script, submit }: Form): string[] {
  const files = { 'job.sh': jobText(run, array.number, script).trimEnd(), 'array.json': JSON.stringify(array), submit };
  return Object.entries(files).flatMap(([file, text]) => text.split('\n').map((one) => line('text', name, file, one)));
}

function kindLines(kind: Kind, k: number, run: Run, { array, plain, size, numbering }: Forms): string[] {
  const { memoryBytes, timeSeconds } = kind.mended;
  return [
    ...settings(['kind', k], {
      same: kind.same,
      time: kind.time,
      memory: kind.memory.flat().join(' '),
      full: kind.fullBytes,
      'mends memory': memoryBytes && ` --memory ${typedSize(memoryBytes)}`,
      'mends time': timeSeconds && ` --time ${typedDuration(timeSeconds)}`,
      size,
      'most chunks': chunksPerJob(run.spec, kind.resources),
      output: array.array.output,
      ranges: Math.min(numbering?.ranges ?? 0, endless),
      least: numbering?.least ?? 0,
      most: Math.min(numbering?.most ?? 0, endless),
    }),
    ...formLines(k, run, array),
    ...(plain ? formLines(`plain ${k}`, run, plain) : []),
  ];
}

export function turnText(handover: Handover | null): string {
  if (!handover) return '';
  const { steps, kinds, room, endings, hasFailed } = handover.baton;
  const events = [...runStates.filter((state) => state !== 'running'), 'first-failure' as const];
  return [
    line('going', handover.planKey, steps[0]?.run.version ?? 0),
    ...settings(['set'], {
      share: Math.min(room.share, endless),
      'most queued': Math.min(room.inAll, endless),
      'has failed': hasFailed || null,
      ...Object.fromEntries(events.map((event) => [`key ${event}`, messageKey(event, endings)])),
    }),
    ...steps.flatMap((step, i) => stepLines(step, i + 1)),
    ...kinds.flatMap((kind, i) => kindLines(kind, i + 1, (steps[kind.step] as BatonStep).run, handover.formsOf(kind))),
  ].join('');
}
