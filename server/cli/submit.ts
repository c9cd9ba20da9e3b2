import { existsSync } from 'node:fs';
import { resolve } from 'node:path';
import { badInput } from '../model/errors';
import { plural } from '../model/units';
import type { OwnWorkOptions } from '../model/api/requests';
import type { PlanView } from '../model/api/plan-views';
import { awayLinesAtStart } from './away';
import { connect } from './client';
import { type JsonFlag, report, table, tell, warn } from './output';
import { wait } from './wait';

const asIfFrom = (folder: string) => `It runs as if submitted from ${folder}`;

function describeLink({
  step,
  shared,
  inputs,
  awaitsMerge,
}: NonNullable<PlanView['steps']>[number]['after'][number]): string {
  const how =
    shared.length > 0
      ? `${plural(inputs, 'chunk')} with the same ${shared.join(' and ')}${awaitsMerge ? ', and its merge' : ''}`
      : `all ${awaitsMerge ? 'and its merge' : 'of it'}`;
  return `${step} (${how})`;
}

const shapeOf = ({ shape }: Pick<PlanView, 'shape'>) => shape.map((axis) => `${axis.length} ${axis.name}`).join(' × ');

function drawSteps(steps: NonNullable<PlanView['steps']>): string {
  const rows = steps.flatMap((one) => [
    [
      `  ${one.step}`,
      plural(one.total, 'chunk'),
      shapeOf(one),
      one.after.length > 0 ? `← ${one.after.map(describeLink).join(', ')}` : '',
    ],
    ...one.mergeTo.map((path) => ['', '', '', `→ merged to ${path}`]),
  ]);
  return table(rows);
}

function describePlan({
  name,
  cluster,
  total,
  shape,
  chosen,
  jobs,
  submitFolder,
  uploads,
  variables,
  script,
  problem,
  runFile,
  mergeTo,
  steps,
}: PlanView): string {
  const axes = steps ? plural(steps.length, 'step') : shapeOf({ shape });
  const lines = [
    `${name}: ${plural(total, 'chunk')}${axes && ` (${axes})`}. ${chosen < total ? `${chosen} of them` : 'They'} would go to ${cluster} as ${plural(jobs, 'job')}.`,
    steps ? `\n${drawSteps(steps)}\n` : mergeTo.length > 0 && `A job there then merges them to ${mergeTo.join(', ')}`,
    submitFolder && asIfFrom(submitFolder),
    uploads.length > 0 && `Uploads: ${uploads.join(', ')}`,
    `\nThe first chunk gets:\n${Object.entries(variables)
      .map(([key, value]) => `  ${key}=${value}`)
      .join('\n')}`,
    script === null ? `\nThe job script cannot be shown. ${problem}` : `\nThe first job script:\n${script}`,
    runFile && `The equal run file:\n${runFile.text}`,
    'Nothing was submitted.',
  ];
  return lines.filter(Boolean).join('\n');
}

type SubmitFlags = JsonFlag &
  OwnWorkOptions & {
    lines?: string;
    cluster?: string;
    after?: string;
    only?: string;
    where?: string[];
    dryRun?: boolean;
    wait?: boolean;
  };

/** A file here wins over a cluster of the same name as its beginning. */
const isOnCluster = (typed: string) => /^[^/:]+:/.test(typed) && !existsSync(typed);

function whatToStart(file: string | undefined, lines: string | undefined) {
  if (file !== undefined && lines === undefined) return isOnCluster(file) ? { script: file } : { file: resolve(file) };
  if (lines !== undefined && file === undefined) return { lines: isOnCluster(lines) ? lines : resolve(lines) };
  throw badInput(
    'Give either a run file or a batch script, or a list with --lines. Example: chunkwatch submit job.sbatch',
  );
}

export async function submit(
  file: string | undefined,
  args: string[],
  { json, dryRun, wait: waits, lines, ...options }: SubmitFlags,
): Promise<void> {
  const flags = { json };
  const body = {
    ...whatToStart(file, lines),
    ...options,
    args: args.length > 0 ? args : undefined,
    folder: process.cwd(),
  };
  const client = await connect();
  if (dryRun) {
    const plan = await client.call('POST /plan', { body });
    plan.warnings.forEach(warn);
    return report(flags, plan, () => describePlan(plan));
  }
  const run = await client.call('POST /runs', { body });
  run.warnings.forEach(warn);
  const held = run.counts.held > 0 ? `, of which ${run.counts.held} are held until "chunkwatch resume ${run.id}"` : '';
  const from = run.submitFolder ? `\n${asIfFrom(run.submitFolder)}` : '';
  const opening = `Started ${run.name} as run ${run.id}: ${plural(run.total, 'chunk')}${run.steps ? ` in ${plural(run.steps.length, 'step')}` : ''} on ${run.cluster}${held}.${from}${run.awaits ? `\n${run.notice}` : ''}`;
  const started = [opening, ...awayLinesAtStart(run)].join('\n');
  if (!waits)
    return report(
      flags,
      run,
      () => `${started}\nFollow it with "chunkwatch wait ${run.id}", or open "chunkwatch url".`,
    );
  tell(started);
  await wait(run.id, flags);
}
