import { slotsOf, slotsPerNode } from '../../model/run/resources';
import type { Resources } from '../../model/run/run';
import { present, readBytes, readClock, taskList, writeMegabytes } from '../commands';
import { flaggedNumber, type Figure } from '../figures';
import type { ArrayRequest } from '../scheduler';

/** What each site names for itself: two parallel environments and a resource. */
interface SiteNames {
  threads: string;
  ranks: string;
  gpus: string;
}

/**
 * The job's input. Most queues start the script with a login shell, whose profile may hand over to zsh or tcsh. That
 * shell then reads this line, and starts the script after all. It does so only as the job's first process, which leads
 * its group: after a shell that is merely called, the login shell goes on to the script itself.
 */
export const input = `exec /bin/bash -c 'kill -0 -- -$$ 2>/dev/null || exit 0; exec /bin/bash "$JOB_SCRIPT"'`;

export function headerOptions(request: ArrayRequest): string[] {
  const { name, plain, throttle, resources } = request;
  return present([
    `-N ${name}`,
    !plain && `-t ${taskList(request)}`,
    !plain && throttle && `-tc ${throttle}`,
    `-S /bin/bash -cwd -j y -o ${plain ? '1' : '$TASK_ID'}.out`,
    // It is looked for in the working directory.
    !resources.extra.some((flag) => /(?:^| )-wd /.test(flag)) && '-i input',
  ]);
}

const hasOwnEnvironment = ({ extra }: Resources) => extra.some((flag) => /(?:^| )-pe /.test(flag));

export const isParallel = (resources: Resources) => slotsOf(resources) > 1 || hasOwnEnvironment(resources);

/** Any resource but a queue's own limits may be a load value, for which `-w e` refuses a job that would run. */
function canBeVerified({ extra }: Resources): boolean {
  const lists = [...extra.join(' ').matchAll(/(?:^| )-l +(?:["']([^"']*)|(\S+))/g)];
  const requests = lists.flatMap(([, quoted, bare]) => (quoted ?? bare ?? '').split(/[, ]+/));
  return requests.every((request) => /^[hs]_(?:rt|cpu|vmem|data|rss|stack|core|fsize)=/.test(request));
}

/** The last of the user's own `-pe` flags wins over ours. Of a range, the fewest count. */
const slotCount = (resources: Resources) => flaggedNumber(resources, /-pe +\S+ +(\d+)/g) ?? slotsPerNode(resources);

export function resourceOptions(resources: Resources, site: SiteNames): string[] {
  const { cores, gpus, memoryBytes, memoryHardBytes, timeSeconds, timeSoftSeconds, queue, account, hosts } = resources;
  const slots = slotsOf(resources);
  // Memory counts per slot. The parallel environment, not the job, decides how slots are spread over nodes.
  const perSlot = (bytes: number) => writeMegabytes(bytes / slotCount(resources));
  const limit = memoryHardBytes ?? memoryBytes;
  return present([
    // Without it, a request that no node can meet waits for ever. It cannot judge mem_free, which is a load value.
    !(memoryHardBytes && memoryBytes) && canBeVerified(resources) && '-w e',
    slots > 1 && !hasOwnEnvironment(resources) && `-pe ${slots > (cores ?? 1) ? site.ranks : site.threads} ${slots}`,
    limit && `-l h_vmem=${perSlot(limit)}`,
    memoryHardBytes && memoryBytes && `-l mem_free=${perSlot(memoryBytes)}`,
    timeSeconds && `-l h_rt=${Math.ceil(timeSeconds)}`,
    timeSoftSeconds && `-l s_rt=${Math.ceil(timeSoftSeconds)}`,
    gpus && `-l ${site.gpus}=${gpus}`,
    hosts.length > 0 && `-l hostname=${hosts.join('|')}`,
    queue && `-q ${queue}`,
    account && `-A ${account}`,
    ...resources.extra.map((flag) => (/^-pe \S+$/.test(flag) ? `${flag} ${slots}` : flag)),
  ]);
}

/** Before the amount of a hard request. */
const requestOf = (names: string) => String.raw`(?<!-soft(?:(?!-hard).)*)(?<=(?:^| )-l +["']?(?:\S*,)?(?:${names})=)`;

const memoryFigure = (names: string): Figure => ({
  resource: 'memoryBytes',
  pattern: new RegExp(String.raw`${requestOf(names)}[\d.]+[KMGTkmgt]?`, 'g'),
  read: readBytes,
  write: writeMegabytes,
  times: slotCount,
});

/** A part that is zero may be left out, as in `1::30`. */
export const readTime = (text: string) => readClock(text.replace(/(?<=^|:)(?=:|$)/g, '0'));

const timeFigure = (name: string): Figure => ({
  resource: 'timeSeconds',
  pattern: new RegExp(String.raw`${requestOf(name)}[\d:]+`, 'g'),
  read: readTime,
  write: (seconds) => String(seconds),
});

/** Sites have names of their own for what they limit. */
export const furtherLimits = 'h_data|h_rss|m_mem_free|mem|tmem|rmem|s_vmem|s_rss';
export const reservations = 'mem_free|virtual_free|vf';

export const figures: Figure[] = [
  memoryFigure('h_vmem'),
  { ...memoryFigure(furtherLimits), role: 'further' },
  { ...memoryFigure(reservations), role: 'reservation' },
  timeFigure('h_rt'),
  { ...timeFigure('s_rt'), role: 'further' },
];
