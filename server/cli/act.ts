/** kill, hold, release, done and throttle. */
import { badInput } from '../model/errors';
import { reachedByVerb, type Verb } from '../model/attempt/states';
import { plural } from '../model/units';
import type { ActionResult } from '../model/api/views';
import { connect } from './client';
import { exitCodes, type JsonFlag, report } from './output';

type Command = Exclude<Verb, 'again'> | 'done';

const words: Record<Command, { some: string; none: string }> = {
  kill: { some: 'Killing', none: 'killed' },
  hold: { some: 'Holding', none: 'held' },
  release: { some: 'Releasing', none: 'released' },
  resume: { some: 'Resuming', none: 'resumed' },
  done: { some: 'Marked as done:', none: 'marked as done' },
};

/** `isPlain`: no flag has changed which states it applies to. */
export function describe(action: Command, { reached, skipped, note, changes }: ActionResult, isPlain = true): string {
  const states = action === 'done' ? '' : reachedByVerb[action].join(', ').replace(/, (\w+)$/, ' or $1');
  const rule = skipped > 0 && `Skipped ${skipped}${isPlain ? `: ${action} applies to chunks that are ${states}` : ''}.`;
  const corrected = changes && (changes.length > 0 ? changes : ['The run file and its uploads are unchanged.']);
  const { some, none } = words[action];
  const effect = reached > 0 ? `${some} ${plural(reached, 'chunk')}.` : `Nothing was ${none}.`;
  return [...(corrected ?? []), [effect, note ?? rule].filter(Boolean).join(' ')].join('\n');
}

export type ActFlags = JsonFlag & { only?: string; where?: string[] };

export async function act(action: Exclude<Command, 'resume'>, id: string, { json, ...body }: ActFlags): Promise<void> {
  const client = await connect();
  const result = await client.call(`POST /runs/{id}/${action}`, { params: { id }, body });
  report({ json }, result, () => describe(action, result));
  if (result.reached === 0 && (result.note || action === 'release')) process.exitCode = exitCodes.failed;
}

export async function throttle(name: string, jobs: string, flags: JsonFlag): Promise<void> {
  if (!/^(?:[1-9]\d{0,5}|off)$/.test(jobs)) throw badInput(`"${jobs}" is not a number of jobs above zero, or "off".`);
  const client = await connect();
  const run = await client.call('POST /runs/{id}/throttle', {
    params: { id: name },
    body: { maxRunning: jobs === 'off' ? null : Number(jobs) },
  });
  report(flags, run, () =>
    run.maxRunning
      ? `At most ${plural(run.maxRunning, 'job')} will run at once; none is stopped for it.`
      : 'There is now no limit.',
  );
}
