/** Renders beforehand all that a relay submits: its own jobs, and the arrays of each kind with their inputs. */
import { createHash } from 'node:crypto';
import type { ClusterConfig, RelayConfig } from '../../model/cluster/config';
import { type Baton, type Kind, marks } from '../../model/relay/baton';
import { largestArray, relayJobName } from '../../model/run/batches';
import type { Run } from '../../model/run/run';
import { isSkipped } from '../../model/steps/readiness';
import { jobScript } from '../../schedulers/job-script';
import type { RelayCommands } from '../../schedulers/relay-commands';
import type { Scheduler } from '../../schedulers/scheduler';
import { relayFolderOf } from '../../sources/native/layout';
import type { Form, Forms, OwnJob, Plan } from '../../relay/relay-folder';
import type { InputGroup } from '../../sources/native/run-folder';
import { numberingFor, renderArray } from '../launched/array-plan';
import type { TrackedRun } from '../runs/tracked-run';
import { gateOf } from '../steps/gate';
import { inputGroups } from '../steps/inputs';
import type { Whole } from '../steps/whole';

/** What a relay is told besides the run itself. */
export interface Setting {
  config: ClusterConfig;
  relay: RelayConfig;
  scheduler: Scheduler;
  commands: RelayCommands;
  notify: Plan['notify'];
  room: Baton['room'];
  endings: Baton['endings'];
}

/** A relay waits this long for a sign of chunkwatch, which gives three in that time. */
export const leaseOf = ({ pollMs }: ClusterConfig) => 3 * Math.max(1000, Math.min(20_000, pollMs));

export function planKeyOf({ members }: Whole, { config, notify }: Setting): string {
  const hash = createHash('sha256').update(JSON.stringify([config, notify]));
  for (const { run, cells, counts } of members) {
    hash.update(`${run.id} ${run.version} `);
    if (counts.skipped > 0) hash.update(cells.map((cell) => Number(isSkipped(cell))));
  }
  return hash.digest('hex').slice(0, 16);
}

/** The attempts that it will read are yet to come, so marks stand for what only the relay will know of them. */
function futureGroup({ run }: TrackedRun, inputs: readonly number[]): InputGroup {
  const outputs = run.spec.outputs.map(({ name }) => ({ name, bytes: marks.bytes, checksum: marks.checksum }));
  return { run, chunks: inputs.map((chunk) => ({ chunk, array: marks.array, outputs })) };
}

function futureInputs(tracked: TrackedRun): Map<number, InputGroup[]> {
  if (!gateOf(tracked)?.feeds.length) return new Map();
  const groupsOf = inputGroups(tracked, futureGroup);
  return new Map(Array.from(tracked.cells, (_, i) => [i + 1, groupsOf(i + 1)]));
}

export function planOf(whole: Whole, setting: Setting): Plan {
  const { config, relay, scheduler, commands, notify } = setting;
  // Many sites take no job without an account, and users often name theirs only in the run file.
  const resources = { ...relay.resources, account: relay.resources.account ?? whole.first.run.spec.resources.account };
  const ownJob = (role: keyof Plan['jobs']): OwnJob => {
    const name = relayJobName(whole.name, whole.id, role === 'relay' ? role : 'timer');
    const plain = role !== 'relay' || !commands.dependentIsArray;
    const array = { name, size: 1, plain, throttle: null, resources };
    return {
      array,
      lines: jobScript(scheduler, array, `${relayFolderOf(whole.folder)}/jobs/${role}`, config.template).lines,
    };
  };
  return {
    key: planKeyOf(whole, setting),
    steps: whole.members.map((tracked) => ({ run: tracked.run, inputs: futureInputs(tracked) })),
    commands,
    jobs: { relay: ownJob('relay'), timer: ownJob('timer'), mail: ownJob('mail') },
    setup: config.setup,
    everyMs: relay.everyMs,
    pollMs: config.pollMs,
    leaseMs: leaseOf(config),
    fileLatencyMs: config.fileLatencyMs,
    notify,
  };
}

export function formsOf(run: Run, { resources }: Kind, { config, scheduler, commands }: Setting): Forms {
  const formOf = (size: number): Form => {
    const throttle = run.spec.maxRunning === null ? null : marks.throttle;
    const wanted = { run, number: marks.array, resources, size, throttle, template: config.template };
    const { array, script } = renderArray(scheduler, { ...wanted, numbers: [[1, size]] });
    const submit = script.objection
      ? 'echo "chunkwatch does not submit this script." >&2; false'
      : commands.submit(array);
    return { array: { ...array, isRelayed: true }, script, submit };
  };
  const one = formOf(1);
  return {
    array: formOf(marks.size),
    plain: one.array.plain ? one : null,
    size: run.spec.script?.isArray === false ? 1 : Math.min(scheduler.arrayLimit, largestArray),
    numbering: numberingFor(scheduler, run.spec, resources),
  };
}
