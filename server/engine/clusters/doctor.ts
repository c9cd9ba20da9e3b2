/** Checks what a cluster must offer, and says how to mend each thing that it lacks. */
import type { Finding } from '../../model/api/cluster-views';
import { defaultEverySeconds, describeRelayCost, relayedWork, timerRate } from '../../model/cluster/relay';
import { messageOf, UserError } from '../../model/errors';
import { quotePath } from '../../model/text';
import { formatDuration, formatSize } from '../../model/units';
import type { Cluster } from './cluster';
import { findNode } from './node';

type Result = Omit<Finding, 'check'>;

const ok = (message: string): Result => ({ result: 'ok', message });
const warning = (message: string): Result => ({ result: 'warning', message });

async function login({ host, config }: Cluster): Promise<Result> {
  const { stdout } = await host.must('echo "$(id -un)@$HOSTNAME"');
  const account = stdout.toString().trim();
  return ok(config.ssh ? `Logged in as ${account}, with ${host.transport}.` : `This machine, as ${account}.`);
}

async function scheduler(cluster: Cluster): Promise<Result> {
  await cluster.polled();
  const { free, total } = await cluster.connection.slots();
  const { scheduler: label, version } = cluster.view;
  return ok(`${[label, version].join(' ').trim()} answers; ${free} of ${total} cores are free.`);
}

async function accounting({ connection, host }: Cluster): Promise<Result> {
  const since = host.now() - 3_600_000;
  const without =
    "Runs work without it; jobs that ended before chunkwatch saw them are missing, and a job that is killed outright may read as lost. Only the site's admins can turn it on.";
  try {
    const records = await (await connection.scheduler()).finished({ startedAfter: since, endedAfter: since });
    return records ? ok('It answers.') : warning(`The site keeps none that you can read. ${without}`);
  } catch (error) {
    return warning(`${messageOf(error)} ${without}`);
  }
}

async function workFolder({ host, config }: Cluster): Promise<Result> {
  const folder = quotePath(config.workdir);
  const { code, stdout, stderr } =
    await host.run(`for tool in tar find cksum head tail; do type "$tool" >/dev/null || exit; done
     mkdir -p -- ${folder} && cd -- ${folder} && echo >.probe$$ && rm .probe$$ && df -Pk . | tail -n 1 && pwd`);
  if (code !== 0) throw new Error(`${stderr.trim()}. Set "workdir" in config.yaml to a folder that you can write to.`);
  const [disk = '', path = ''] = stdout.toString().split('\n');
  const free = 1024 * Number(/(\d+) +\d+%/.exec(disk)?.[1]);
  if (config.ssh && /^\/(?:var\/)?tmp(?:\/|$)/.test(path)) {
    return warning(`${path} is probably not shared with the nodes. Set "workdir" to a folder that is.`);
  }
  const state = `${path} is writable, with ${formatSize(free)} free.`;
  return free < 1024 ** 3 ? warning(`${state} Clear some space, or set another "workdir".`) : ok(state);
}

async function clock({ host }: Cluster): Promise<Result> {
  // Any answer tells the time, and an old one would say nothing of now.
  await host.must('true');
  const seconds = Math.abs(host.clockAheadMs) / 1000;
  const way = host.clockAheadMs > 0 ? 'ahead of' : 'behind';
  const off = `It is ${formatDuration(seconds)} ${way} this machine's. Durations are right all the same, but ages in the pages are off by that much. Turn on network time here.`;
  return seconds < 30 ? ok("It agrees with this machine's.") : warning(off);
}

/** Most runs need none, so only one that config.yaml names has to be there. */
async function node(cluster: Cluster): Promise<Result> {
  const found = await findNode(cluster);
  if ('path' in found) return ok(`${found.path} is ${found.version}, so "mergeTo" can merge there.`);
  if (cluster.config.node !== null) throw new Error(found.problem);
  return ok(`Not needed, unless a run merges there. ${found.problem}`);
}

function relay({ view }: Cluster): Result {
  if (view.relay) return ok(`It is on. ${describeRelayCost(view.relay.everySeconds)}`);
  const cost = `By default it costs each running run ${timerRate(defaultEverySeconds)}.`;
  const test = view.isPrivate ? '' : ', once a test job has shown that a node may submit';
  return ok(
    `It is off, so ${relayedWork} wait while chunkwatch is stopped. The Clusters page offers it${test}. ${cost}`,
  );
}

const checks = { login, scheduler, accounting, 'work folder': workFolder, clock, node, relay } satisfies Record<
  Finding['check'],
  unknown
>;

/** Throws only when a login is needed. A check that depends on a failed one is left out. */
export async function examine(cluster: Cluster): Promise<Finding[]> {
  const findings: Finding[] = [];
  const hasFailed = (check: string) => findings.some((one) => one.check === check && one.result === 'failed');
  for (const check of Object.keys(checks) as Finding['check'][]) {
    if (hasFailed('login') || (check === 'accounting' && hasFailed('scheduler'))) continue;
    const result = await cluster.connection
      .onBehalf(async () => checks[check](cluster))
      .catch((error: unknown): Result => {
        if (error instanceof UserError && error.code === 'needs-login') throw error;
        const hint = check === 'login' ? ' Check the address, the port and your VPN; plain ssh must work first.' : '';
        return { result: 'failed', message: messageOf(error) + hint };
      });
    findings.push({ check, ...result });
  }
  return findings;
}
