import { readFileSync, statSync } from 'node:fs';
import { resolve } from 'node:path';
import type { AgainChoice, AgainStep } from '../model/api/again-views';
import type { ResumeRequest } from '../model/api/requests';
import type { ActionResult } from '../model/api/views';
import { asScript, maxScriptBytes } from '../model/cluster/origin';
import { titleOfStep } from '../model/cluster/rerun';
import { badInput } from '../model/errors';
import { isLinked } from '../model/steps/members';
import { describeOutdated } from '../model/steps/outdated';
import { type ActFlags, describe, describeDryRun } from './act';
import { agrees } from './agree';
import { connect } from './client';
import { hasTerminal } from './login';
import { exitCodes, report, tell, warn } from './output';

type ResumeFlags = ActFlags & Omit<ResumeRequest, 'update'> & { update?: string | true; yes?: boolean };

/** A bare --update takes the same file again. */
function correction(update: ResumeFlags['update']): ResumeRequest['update'] {
  if (update === true) return {};
  if (update === '') throw badInput('--update needs a run file, or no value to take the same file again.');
  return update === undefined ? undefined : { file: resolve(update) };
}

/** A file that is not on this machine is looked for on the cluster. */
function supplied(script: string | undefined): AgainChoice {
  if (script === '') throw badInput('--script needs the path of a batch script.');
  const file = script === undefined ? undefined : statSync(script, { throwIfNoEntry: false });
  if (script === undefined || !file?.isFile()) return { script };
  const scriptText = file.size <= maxScriptBytes && asScript(readFileSync(script, 'utf8'));
  if (!scriptText) throw badInput(`${script} is no script: it is empty, is not text, or is over 256 kB.`);
  return { script: resolve(script), scriptText };
}

function shown(step: AgainStep): string {
  const { commands, missing, warnings } = step;
  const asking = missing ? [`${missing} Give the script with --script PATH, and any arguments after --.`] : [];
  const remarks = [...asking, ...warnings].map((remark) => `# ${remark.replace(/\s/g, ' ')}`);
  return [`# ${titleOfStep(step).replace(/\s/g, ' ')}`, ...remarks, ...commands].join('\n');
}

const shownAll = (steps: readonly AgainStep[]) => steps.map(shown).join('\n\n');

export async function resume(id: string, args: string[], allFlags: ResumeFlags): Promise<void> {
  const { json, yes, update, script, unfinished, redo, revert, dryRun, ...flags } = allFlags;
  const choice = { ...flags, ...supplied(script), args: args.length > 0 ? args : undefined };
  const first = { ...choice, unfinished, redo, revert, update: correction(update) };
  const client = await connect();
  const params = { id };
  const run = await client.call('GET /runs/{id}', { params });
  if (run.resumeWarning) tell(run.resumeWarning);
  if (run.redoWarning && redo) tell(run.redoWarning);
  if (dryRun || first.update || isLinked(run)) {
    const planned = await client.call('POST /runs/{id}/resume', { params, body: { ...first, dryRun: true } });
    if (dryRun) planned.warnings?.forEach(warn);
    if (dryRun) return report({ json }, planned, () => describeDryRun('resume', planned));
    const outdated = describeOutdated(planned);
    if (outdated) tell(outdated);
  }
  let result: ActionResult = await client.call('POST /runs/{id}/resume', { params, body: first });
  result.warnings?.forEach(warn);

  const ready = result.again?.filter(({ missing }) => !missing) ?? [];
  const mayAgree = ready.length > 0 && (yes === true || hasTerminal());
  if (mayAgree) tell(shownAll(ready));
  const isAgreed = mayAgree && (yes === true || (await agrees('Submit? (yes/no) ')));
  if (isAgreed) {
    const body = { ...choice, part: 'again' as const, agreed: ready.map(({ key }) => key) };
    const sent = await client.call('POST /runs/{id}/resume', { params: { id: run.id }, body });
    result = { ...sent, reached: result.reached + sent.reached, skipped: result.skipped - sent.reached };
  }

  const { again = [], reached, note, isUnsure } = result;
  const left = mayAgree && !isAgreed ? again.filter(({ missing }) => missing) : again;
  const hint = ready.length > 0 && !mayAgree && 'Add --yes to send this, or paste it on the cluster:';
  const summary = describe('resume', result, !flags.cause && !redo && !unfinished);
  report({ json }, result, () => [summary, hint, shownAll(left)].filter(Boolean).join('\n'));
  const isIdle = reached === 0 && (note !== undefined || run.can.includes('run-again'));
  if (isIdle || isUnsure || again.length > 0) process.exitCode = exitCodes.failed;
}
