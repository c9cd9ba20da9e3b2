import { HostError } from '../../hosts/link';
import type { ClusterConfig } from '../../model/cluster/config';
import { type Job, jobLabel, type Order } from '../../model/cluster/job';
import { quote } from '../../model/text';
import { complaint, jobArguments, outputOf, runOrder, thoseThatSucceed } from '../commands';
import type { Exec, Scheduler, SchedulerKind } from '../scheduler';
import { parseDetails, parseHistory, parseSlots, parseSubmit, readNotice } from './answers';
import { countingOf, headerOptions, resourceOptions } from './directives';
import { type Form, forms, isNotUnderstood, parseListing } from './listing';

// Without LSB_NTRIES, a command waits for a daemon that is down for ever.
const plainly = 'unset LSB_BJOBS_FORMAT LSB_DEFAULTPROJECT; export TZ=UTC LSB_NTRIES=1;';

const orders: Record<Order, string> = {
  cancel: 'bkill',
  hold: 'bstop',
  release: 'bresume',
  suspend: 'bstop',
  continue: 'bresume',
};

const alreadySo = /already finished|No matching job|is not found|Operation is in progress|still trying|Please wait/i;

const directive = (option: string) => `#BSUB ${option}`;

async function open(exec: Exec, cluster: ClusterConfig): Promise<Scheduler> {
  const identity = await outputOf(exec, 'lsid', 'lsid');
  const { stdout: settings } = await exec(
    `${plainly} bparams -a 2>/dev/null || bparams -l; cat "\${LSF_ENVDIR:-/etc}/lsf.conf"`,
  );
  const version = /\d+(?:\.\d+)+/.exec(identity)?.[0] ?? null;
  // On an empty queue, volclava seems to understand forms that it garbles on a full one.
  const untried: Form[] = /volclava|openlava/i.test(identity) ? ['wide'] : ['json', 'delimited', 'wide'];

  async function list(): Promise<Job[]> {
    const [form = 'wide'] = untried;
    const answer = await exec(`${plainly} bjobs -u "$(id -un)" -a ${forms[form].flags}`);
    if (form === 'wide' || !isNotUnderstood(answer)) return parseListing(form, answer);
    if (untried[0] === form) untried.shift();
    return list();
  }

  // Units after a figure came with the same release as JSON, 10.1.0.2.
  const takesSuffix = /IBM/.test(identity) && /^(?:10\.1\.0\.(?:[2-9]|\d\d)|10\.[2-9]|1[1-9]\.)/.test(version ?? '');
  const counting = countingOf(settings, cluster, takesSuffix);
  return {
    version,
    singleIsPlain: false,
    listsEndings: true,
    peakCountsCache: true,
    arrayLimit: Number(/MAX_JOB_ARRAY_SIZE\s*=\s*(\d+)/.exec(settings)?.[1] ?? 1000),
    list,
    async finished({ endedAfter }) {
      const since = new Date(endedAfter).toISOString().slice(0, 16).replace(/[-T]/g, '/');
      const answer = await exec(`${plainly} bhist -u "$(id -un)" -d -l -n 0 -C ${since},`);
      if (answer.code === 127) return null;
      const none = /No matching job found/.test(answer.stdout + answer.stderr);
      if (answer.code !== 0 && !none) throw new HostError(complaint('bhist', answer));
      return parseHistory(answer.stdout, answer.time);
    },
    scriptParts: (request) => ({
      header: headerOptions(request).map(directive),
      resources: resourceOptions(request.resources, counting).map(directive),
      prelude: [],
      jobId: '"$LSB_JOBID"',
      task: '"$LSB_JOBINDEX"',
      node: '"$HOSTNAME"',
      output: '%.out',
    }),
    // Directives are read only from a script on stdin.
    submit: async (folder) => parseSubmit(await exec(`cd ${quote(folder)} && bsub <job.sh`)),
    async control(order, jobs) {
      // To LSF, the id 0 means all of the user's jobs.
      const named = jobs.filter(({ id }) => Number(id) > 0);
      for (const ids of jobArguments(named, (id, [from, to]) => `${id}[${from === to ? from : `${from}-${to}`}]`)) {
        await runOrder(exec, orders[order], `${plainly} ${orders[order]} ${ids}`, alreadySo);
      }
    },
    setThrottle: (jobId, throttle) =>
      runOrder(exec, 'bmod', `${plainly} bmod -J %${throttle} ${quote(jobId)}`, alreadySo),
    // `bmod` refuses a job that has ended, so its request cannot change.
    requeue: (jobs, { memoryBytes, timeSeconds }) =>
      thoseThatSucceed(exec, memoryBytes || timeSeconds ? [] : jobs, (job) => `brequeue -e ${quote(jobLabel(job))}`),
    async inspect(job) {
      // volclava's `-l` garbles a path that holds %I.
      const label = quote(jobLabel(job));
      const { stdout } = await exec(`${plainly} echo "$HOME"; bjobs -UF ${label} || bjobs -l ${label}`);
      return parseDetails(stdout, job, stdout.slice(0, stdout.indexOf('\n')));
    },
    slots: async () => parseSlots(await outputOf(exec, 'bhosts', `${plainly} bhosts -w && { lshosts -w || true; }`)),
    readNotice,
  };
}

export const lsf: SchedulerKind = {
  name: 'lsf',
  label: 'LSF',
  probe: 'command -v bjobs && command -v bsub',
  open,
};
