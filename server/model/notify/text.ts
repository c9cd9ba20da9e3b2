/** What messages say. It is plain text, with code spans that read well also where they are not rendered. */
import { headingOf, mendingCommand } from '../analysis/mending';
import type { FailureGroup } from '../api/views';
import { type Counts, describeCounts, noCounts } from '../attempt/states';
import { sum } from '../lists';
import { rangesIn } from '../ranges';
import { type Axis, totalChunks } from '../run/axes';
import { flagsChoosing, namesOfChunks } from '../run/names';
import { firstFew, sentence, shortened } from '../text';
import { plural } from '../units';
import type { Message, RunNews } from './message';
import { safeText } from './safe-text';

/** A group of failures, with the run or the step that it is of. */
export interface Failures {
  group: FailureGroup;
  /** As a command takes it. */
  address: string;
  step: string | undefined;
  axes: readonly Axis[];
  counts: Counts;
}

// ntfy takes 4,096 bytes.
const said = (text: string, most = 200) => safeText(shortened(text, most));

export const headings: Record<RunNews, string> = {
  done: 'is done',
  failed: 'has failed',
  killed: 'was killed',
  held: 'is held',
  'first-failure': 'has its first failure, and goes on',
};

/** A value that had to be changed would choose nothing, so such chunks go by their numbers. */
function commandFor({ group, address, axes, counts }: Failures): string | null {
  const flags = flagsChoosing(axes, group.chunks);
  return mendingCommand(address, counts, group, safeText(flags) === flags ? flags : `--only ${group.chunks}`);
}

function failureLines(largest: Failures, canResume: boolean): string[] {
  const { group, step, axes } = largest;
  const names = totalChunks(axes) > 1 ? `: ${namesOfChunks(axes, rangesIn(group.chunks))}` : '';
  const command = commandFor(largest) ?? `chunkwatch resume ${largest.address} --cause ${group.cause}`;
  return [
    sentence(said(`${step ? `${step}: ` : ''}${headingOf(group)}${names}`, 300)),
    group.evidence && said(group.evidence),
    group.errorLine && `\`${said(group.errorLine)}\``,
    canResume && `To run ${group.count > 1 ? 'them' : 'it'} again: \`${command}\``,
  ].filter((line) => typeof line === 'string');
}

interface Standing {
  /** Why the run does not go on, as when its guard has held it. */
  notice: string | null;
  /** Not so of someone else's run. */
  canResume: boolean;
}

export function newsOfRun(
  event: RunNews,
  run: Message['run'],
  failures: readonly Failures[],
  { notice, canResume }: Standing,
) {
  const { counts } = run;
  const [largest, ...others] = failures.toSorted((a, b) => b.group.count - a.group.count);
  const isStopped = canResume && event !== 'first-failure' && counts.held + counts.suspended + counts.killed > 0;
  const otherCount = sum(others.map(({ group }) => group.count));
  const lines = [
    `${said(run.name)} ${headings[event]}: ${describeCounts(counts)}.`,
    ...(notice && event !== 'done' ? [said(notice, 300)] : []),
    ...(largest ? failureLines(largest, canResume) : []),
    ...(otherCount > 0 ? [`For ${plural(otherCount, 'other failure')}: \`chunkwatch status ${run.id}\``] : []),
    ...(isStopped ? [`To go on with ${largest ? 'all of ' : ''}it: \`chunkwatch resume ${run.id}\``] : []),
  ];
  return { event, text: lines.join('\n'), run } satisfies Message;
}

/** `runs` are those that are active on the cluster, and the body has the first. */
export function newsOfLogin(cluster: string, runs: readonly [Message['run'], ...Message['run'][]]): Message {
  const names = firstFew(
    runs.map(({ name }) => said(name, 60)),
    3,
  );
  const lines = [
    `${cluster} needs a login.`,
    `Until then, chunkwatch cannot look after ${names.join(', ')}. Jobs that were submitted go on.`,
    `To log in: \`chunkwatch connect ${cluster}\``,
  ];
  return { event: 'login', text: lines.join('\n'), run: runs[0] };
}

/** It has a run too, so that a script which reads one can be tried with it. */
export const testMessage: Message = {
  event: 'test',
  text: 'This is a test from chunkwatch.\nYou will be told here when a run ends, first fails, or needs a login.',
  run: { id: 'test', name: 'test', state: 'done', total: 1, counts: { ...noCounts(), done: 1 } },
};
