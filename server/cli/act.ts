/** kill, hold, release, skip, done and throttle. */
import { badInput } from '../model/errors';
import { reachedByVerb, type Verb } from '../model/attempt/states';
import { describeOutdated } from '../model/steps/outdated';
import { plural } from '../model/units';
import type { ActionResult } from '../model/api/views';
import { connect } from './client';
import { exitCodes, type JsonFlag, report, warn } from './output';

type Command = Exclude<Verb, 'again'> | 'skip' | 'done';

const words: Record<Command, { some: string; none: string }> = {
  kill: { some: 'Killing', none: 'killed' },
  hold: { some: 'Holding', none: 'held' },
  release: { some: 'Releasing', none: 'released' },
  resume: { some: 'Resuming', none: 'resumed' },
  skip: { some: 'Skipping', none: 'skipped' },
  done: { some: 'Marked as done:', none: 'marked as done' },
};

export function describeDryRun(action: 'resume' | 'skip', result: ActionResult): string {
  const { reached, added, note, changes = [] } = result;
  const effect = `It would ${action} ${plural(reached, 'chunk')}${added ? `, and add ${added.toLocaleString('en')}` : ''}.`;
  return [...changes, effect, note, describeOutdated(result), 'Nothing was changed.'].filter(Boolean).join('\n');
}

function whyNotReached(action: Command, skipped: number, isPlain: boolean): string {
  if (action === 'skip') return `${plural(skipped, 'other')} had been skipped already.`;
  const states = action === 'done' ? '' : reachedByVerb[action].join(', ').replace(/, (\w+)$/, ' or $1');
  return `Passed over ${skipped}${isPlain ? `: ${action} applies to chunks that are ${states}` : ''}.`;
}

/** `isPlain`: no flag has changed which states it applies to. */
export function describe(action: Command, result: ActionResult, isPlain = true): string {
  const { reached, skipped, note, changes, added } = result;
  const rule = skipped > 0 && !added && whyNotReached(action, skipped, isPlain);
  const corrected = changes && (changes.length > 0 ? changes : ['The run file and its uploads are unchanged.']);
  const { some, none } = words[action];
  const effect = reached > 0 ? `${some} ${plural(reached, 'chunk')}.` : !added && `Nothing was ${none}.`;
  return [
    ...(corrected ?? []),
    [added && `Adding ${plural(added, 'chunk')}.`, effect, note ?? rule].filter(Boolean).join(' '),
  ].join('\n');
}

export type ActFlags = JsonFlag & { only?: string; where?: string[]; dryRun?: boolean };

export async function act(action: Exclude<Command, 'resume'>, id: string, { json, ...body }: ActFlags): Promise<void> {
  const client = await connect();
  const result = await client.call(`POST /runs/{id}/${action}`, { params: { id }, body });
  result.warnings?.forEach(warn);
  if (body.dryRun) return report({ json }, result, () => describeDryRun('skip', result));
  report({ json }, result, () => [describe(action, result), describeOutdated(result)].filter(Boolean).join('\n'));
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
      ? `At most ${plural(run.maxRunning, 'job')} will run at once${run.steps ? ' in each step' : ''}; none is stopped for it.`
      : 'There is now no limit.',
  );
}
