/** The files of a relay's plan, by their paths in its folder. */
import type { UploadEntry } from '../hosts/upload';
import { blankAttempt } from '../model/attempt/attempt';
import { plainSigns } from '../model/attempt/log-signs';
import { byProgress, causeNames } from '../model/attempt/states';
import { webhookHeaders } from '../model/notify/message';
import { safeText } from '../model/notify/safe-text';
import { headings } from '../model/notify/text';
import { marks } from '../model/relay/baton';
import { totalChunks } from '../model/run/axes';
import { groupOf, type Run } from '../model/run/run';
import { ownNumberOf } from '../model/run/task-numbers';
import { stepNameOf, wholeIdOf, wholeNameOf } from '../model/steps/names';
import { quote } from '../model/text';
import { leaveEnclosingJob } from '../schedulers/commands';
import { keepsNoEndings } from '../schedulers/relay-commands';
import { inputFiles } from '../sources/native/inputs';
import { relayFolderOf } from '../sources/native/layout';
import { originOf } from '../sources/native/origin';
import type { InputGroup } from '../sources/native/run-folder';
import { packaged } from '../sources/native/scripts';
import { taskLine } from '../sources/native/stage';
import type { Plan } from './relay-folder';
import { endless, line, settings } from './turn-text';

const programs = [
  'relay.sh',
  'install.sh',
  'tell.sh',
  'baton.awk',
  'verdict.awk',
  'decide.awk',
  'stage.awk',
  'summary.awk',
];

const seconds = (ms: number) => Math.ceil(ms / 1000);

/** A relay waits for late files within its own job, whose time is limited. */
const patienceOf = ({ fileLatencyMs }: Plan) => seconds(Math.min(fileLatencyMs, 300_000));

const firstRunOf = ({ steps }: Plan) => steps[0]?.run as Run;

const stemOf = ({ jobs }: Plan) => jobs.timer.array.name.replace(/-timer$/, '');

/** The variables and functions that relay.sh goes by. */
function siteScript(plan: Plan): string {
  const { commands, jobs, notify } = plan;
  const run = firstRunOf(plan);
  const variables = {
    stem: stemOf(plan),
    keeper: originOf(run).keeper ?? '',
    since: Math.floor(run.createdAt / 1000) - 600,
    every: plan.everyMs === null ? '' : seconds(plan.everyMs),
    poll: seconds(plan.pollMs),
    lease: seconds(plan.leaseMs),
    patience: patienceOf(plan),
    channels: [notify.webhook && 'webhook', notify.mail && 'mail'].filter(Boolean).join(' '),
    mail_address: notify.mail ?? '',
  };
  const functions = {
    list: commands.list,
    endings: commands.endings,
    submit_timer: commands.submitLater(jobs.timer.array),
    submit_now: commands.submit(jobs.relay.array),
    submit_later: commands.submitLater(jobs.relay.array),
    submit_after: commands.submitAfter(jobs.relay.array),
    mail_job: commands.mail(jobs.mail.array),
    cancel: commands.cancel,
    set_throttle: commands.setThrottle ?? 'false',
  };
  return [
    ...Object.entries(variables).map(([name, value]) => `${name}=${quote(String(value))}\n`),
    ...Object.entries(functions).map(([name, body]) => `${name}() (\n${body}\n)\n`),
  ].join('');
}

function rules(plan: Plan): string {
  const run = firstRunOf(plan);
  const [id, name] = [wholeIdOf(run), wholeNameOf(run.spec)];
  const prefixed = (word: string, values: Record<string, string | number>) =>
    Object.fromEntries(Object.entries(values).map(([key, value]) => [`${word} ${key}`, value]));
  return [
    ...settings(['set'], {
      id,
      name: safeText(name),
      run: JSON.stringify({ id, name }).slice(1, -1),
      'job stem': stemOf(plan),
      'array names': `-[a-z]${'[a-z2-9]'.repeat(5)}-[0-9]+$`,
      patience: patienceOf(plan),
      throttles: plan.commands.setThrottle !== null,
      'no endings': keepsNoEndings,
      endless,
      ...plainSigns,
      ...prefixed('mark', marks),
      ...prefixed('heading', headings),
      ...prefixed('cause', causeNames),
    }),
    ...byProgress.map((state) => line('list', 'states', state)),
    ...plan.commands.notices.flatMap(([pattern, verdict]) => [
      line('list', 'notices', pattern),
      line('list', 'verdicts', verdict),
    ]),
  ].join('');
}

/**
 * A step has three files, whose lines are:
 *   chunks   CHUNK JOB OWN-TASK-NUMBER GROUPS and its line of `tasks`
 *   needs    GROUP STEP CHUNK, for each input
 *   inputs   GROUP STEP CHUNK OUTPUT FILE and a line of that file in an array's `inputs`
 */
function stepFiles(plan: Plan, { run, inputs: groups }: Plan['steps'][number]): Record<string, string> {
  const hasInputs = Boolean(run.spec.step?.after.length);
  const { pieces, idOf, variablesOf } = inputFiles(run, { groups, patienceSeconds: seconds(plan.fileLatencyMs) });
  const stepOf = (group: InputGroup) =>
    1 + plan.steps.findIndex((step) => stepNameOf(step.run.spec) === stepNameOf(group.run.spec));
  const total = totalChunks(run.spec.axes);
  const ownNumber = ownNumberOf(run.spec);
  const attempt = { ...blankAttempt(), number: marks.attempt, inputs: hasInputs ? marks.digest : null };
  const chunks = Array.from({ length: total }, (_, i) => {
    const chunk = i + 1;
    const task = taskLine(run, { ...attempt, chunk }, hasInputs ? variablesOf(chunk) : []).slice(2, -1);
    const own = run.spec.grouping ? null : (ownNumber?.(chunk) ?? null);
    return line(
      chunk,
      groupOf(run.spec.grouping, chunk, total),
      own,
      groups.get(chunk)?.map(idOf).join(' ') ?? '',
      task,
    );
  });
  const needs = [...new Set([...groups.values()].flat())].flatMap((group) => {
    const step = stepOf(group);
    return group.chunks.map(({ chunk }) => line(idOf(group), step, chunk));
  });
  const lines = (hasInputs ? pieces : []).map(({ file, text, of }) =>
    line(of && idOf(of.group), of && stepOf(of.group), of?.chunk ?? null, of?.output ?? null, file, text),
  );
  return { chunks: chunks.join(''), needs: needs.join(''), inputs: lines.join('') };
}

export async function planFiles(plan: Plan): Promise<UploadEntry[]> {
  const files: Record<string, string> = {
    'site.sh': siteScript(plan),
    'setup.sh': `${plan.setup}\n`,
    [`plans/${plan.key}/rules`]: rules(plan),
  };
  for (const name of programs) files[name] = await packaged(`relay/${name}`);
  const start = `${leaveEnclosingJob}\nexec bash ${quote(`${relayFolderOf(firstRunOf(plan).folder)}/relay.sh`)} job`;
  for (const [role, { array, lines }] of Object.entries(plan.jobs)) {
    files[`jobs/${role}/job.sh`] = ['#!/bin/bash', ...lines, role === 'mail' ? 'true' : start, ''].join('\n');
    files[`jobs/${role}/array.json`] = JSON.stringify(array);
  }
  for (const [i, step] of plan.steps.entries())
    for (const [name, text] of Object.entries(stepFiles(plan, step)))
      files[`plans/${plan.key}/${i + 1}.${name}`] = text;
  return Object.entries(files).map(([to, text]) => ({ to, text }));
}

/** As `curl --config` reads it. */
export function webhookConfig(address: string): string {
  const headers = Object.entries(webhookHeaders).map(
    ([name, value]) => `header = ${JSON.stringify(`${name}: ${value}`)}`,
  );
  return [`url = ${JSON.stringify(new URL(address).href)}`, ...headers, ''].join('\n');
}
