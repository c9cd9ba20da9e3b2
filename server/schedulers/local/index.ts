import { availableParallelism, hostname, totalmem } from 'node:os';
import type { ClusterConfig } from '../../model/cluster/config';
import { type Ending, type Job, jobWith } from '../../model/cluster/job';
import { stayFrom } from '../../model/cluster/stay';
import { sum } from '../../model/lists';
import { quote } from '../../model/text';
import type { Home } from '../../system/paths';
import type { Scheduler, SchedulerKind } from '../scheduler';
import { Client } from './client';
import { allTasks, type TaskRow } from './queue';
import { commandOn, relayBy } from './relay';

function reasonOf({ state, notBefore }: TaskRow): string | null {
  if (state === 'deferred') return notBefore ? 'It waits for its time to start.' : 'It waits for other jobs.';
  return state === 'queued' ? 'It waits for its turn on this machine.' : null;
}

function toJob(row: TaskRow): Job {
  const { task, name, state, submittedAt, startedAt, endedAt, memoryBytes, peakBytes } = row;
  return jobWith({
    task,
    name,
    state: state === 'deferred' ? 'queued' : state,
    submittedAt,
    startedAt,
    endedAt,
    memoryBytes,
    peakBytes,
    id: String(row.id),
    reason: reasonOf(row),
    node: startedAt === null ? null : hostname(),
    ending: row.ending === null ? null : (JSON.parse(row.ending) as Ending),
    ...stayFrom(startedAt, {
      cores: row.cores,
      nodes: 1,
      ...(startedAt && endedAt && { seconds: Math.max(0, endedAt - startedAt) / 1000, isFinal: true }),
    }),
  });
}

/** Turns a throw into a rejection, as callers of a scheduler expect. */
const promised = <Result>(work: () => Result) => new Promise<Result>((resolve) => resolve(work()));

function open(cluster: ClusterConfig, home: Home): Scheduler {
  const slots = cluster.slots ?? availableParallelism();
  const client = new Client(home.localQueue, slots);
  const { queue } = client;
  const command = commandOn(home.localQueue, slots);
  return {
    version: null,
    isPrivate: true,
    peakCountsCache: false,
    singleIsPlain: false,
    arrayLimit: Number.MAX_SAFE_INTEGER,
    submitTrial: `${command} trial`,
    relay: relayBy(command),
    list: () => promised(() => client.live().map(toJob)),
    finished: ({ endedAfter }) =>
      promised(() => queue.all<TaskRow>(`${allTasks} where endedAt >= ?`, endedAfter).map(toJob)),
    scriptParts: () => ({
      header: [],
      resources: [],
      // A login profile may reset PATH, which would hide the environment that the user has activated.
      prelude: [`export CHUNKWATCH_PATH=${quote(process.env.PATH ?? '')}`],
      jobId: '"$LOCAL_JOB_ID"',
      task: '"$LOCAL_TASK_ID"',
      node: '"$HOSTNAME"',
      output: '%.out',
    }),
    submit: (folder, request) => promised(() => ({ kind: 'accepted', jobId: String(client.submit(folder, request)) })),
    control: (order, jobs) => promised(() => client.control(order, jobs)),
    inspect: () => promised(() => ({ reason: null })),
    slots: () =>
      promised(() => {
        const started = queue.all<TaskRow>(`${allTasks} where state in ('running', 'suspended')`);
        const free = Math.max(0, slots - sum(started.map(({ cores }) => cores)));
        return { total: slots, free, bytesPerCore: totalmem() / slots };
      }),
    setThrottle: (jobId, throttle) => promised(() => client.setThrottle(jobId, throttle)),
  };
}

export const local: SchedulerKind = {
  name: 'local',
  label: 'this machine',
  probe: null,
  open: (_exec, cluster, home) => promised(() => open(cluster, home)),
};
