/** The top of a job script: the scheduler's directives, or a cluster's own template in place of the resource lines. */
import { Liquid } from 'liquidjs';
import { readText } from '../formats/text-file';
import { badInput, messageOf } from '../model/errors';
import { slotsOf, slotsPerNode } from '../model/run/resources';
import { quote } from '../model/text';
import { mebibyte } from '../model/units';
import { writeClock } from './commands';
import { asWritten } from './figures';
import type { ArrayRequest, Scheduler } from './scheduler';

// An empty `templates` keeps `include` from reading files.
const liquid = new Liquid({
  strictVariables: true,
  strictFilters: true,
  lenientIf: false,
  templates: {},
  renderLimit: 1000,
});
liquid.registerFilter('quote', (value: unknown) => quote(String(value)));

/** What is not asked for is nil, so that `{% if queue %}` works. */
function variables({ name, size, resources }: ArrayRequest, folder: string) {
  const {
    cores,
    tasks,
    nodes,
    gpus,
    queue,
    account,
    hosts,
    extra,
    memoryBytes,
    memoryHardBytes,
    timeSeconds,
    timeSoftSeconds,
  } = resources;
  const megabytes = (bytes: number | null) => bytes && Math.ceil(bytes / mebibyte);
  const perNode = slotsPerNode(resources);
  return {
    name,
    size,
    cores,
    tasks,
    nodes,
    gpus,
    queue,
    account,
    hosts,
    extra,
    slots: slotsOf(resources),
    slots_per_node: perNode,
    log_dir: folder,
    memory_mb: megabytes(memoryBytes),
    memory_mb_per_core: megabytes(memoryBytes && memoryBytes / perNode),
    memory_hard_mb: megabytes(memoryHardBytes),
    time: timeSeconds && writeClock(timeSeconds),
    time_minutes: timeSeconds && Math.ceil(timeSeconds / 60),
    time_seconds: timeSeconds && Math.ceil(timeSeconds),
    time_soft_seconds: timeSoftSeconds && Math.ceil(timeSoftSeconds),
  };
}

function render(template: string, request: ArrayRequest, folder: string): string[] {
  const text = readText(template).replace(/\r\n?/g, '\n');
  try {
    const rendered = liquid.parseAndRenderSync(text, variables(request, folder)) as string;
    return rendered.split('\n').filter((line) => line.trim() !== '' && !line.startsWith('#!'));
  } catch (error) {
    const [, problem, line] = /^(.*?)(?:, line:(\d+), col:\d+)?$/s.exec(messageOf(error)) ?? [];
    const names = Object.keys(variables(request, folder)).join(', ');
    throw badInput(
      `${template}:${line ?? 1}: ${problem}. The variables are: ${names}. Example: {% if queue %}{{ queue }}{% endif %}`,
    );
  }
}

/** The template comes after our directives, so it may end in shell lines such as `module load`. */
export function jobScript(scheduler: Scheduler, asked: ArrayRequest, folder: string, template: string | null) {
  const request = { ...asked, resources: asWritten(scheduler.figures ?? [], asked.resources) };
  const { header, resources, prelude, ...words } = scheduler.scriptParts(request, folder);
  // The wrapper gives the warning itself, since schedulers give it a minute early or not at all.
  const { timeSoftSeconds, atOnce = 1 } = request.resources;
  const warning = timeSoftSeconds ? [`export CHUNKWATCH_WARN_AFTER=${Math.ceil(timeSoftSeconds)}`] : [];
  const lanes = atOnce > 1 ? [`export CHUNKWATCH_AT_ONCE=${atOnce}`] : [];
  const directives = template ? render(template, request, folder) : resources;
  const lines = [...header, ...directives, ...prelude, ...warning, ...lanes];
  return { ...words, lines, objection: scheduler.objection?.(lines) ?? null };
}
