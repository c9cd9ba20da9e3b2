import type { ReactNode } from 'react';
import type { CostView, UsageFigure } from '@/server/model/api/cost-views';
import { formatDuration, plural } from '@/server/model/units';
import { busyBasis, describeLack, figureOf, formatHours, formatShare } from '@/server/model/usage/text';

function Tile({ name, value, note }: { name: string; value: string | null; note?: ReactNode }) {
  return (
    <div className="min-w-0">
      <dt className="caption">{name}</dt>
      <dd className={value ? 'text-xl/8 font-semibold tabular-nums' : 'leading-8 text-muted'}>
        {value ?? 'not known'}
      </dd>
      {note && <dd className="caption">{note}</dd>}
    </div>
  );
}

function busyNote(cost: CostView): string {
  const { busy, usage, tries, running } = cost;
  if (busy) return busyBasis(cost) ?? `${figureOf(usage, 'cpuSeconds')} CPU-hours`;
  if (tries === running) return 'until a try has ended';
  return usage.cpuSeconds === null ? 'no CPU time was recorded' : 'the tries were too short to tell';
}

function lostNote({ usage: { lostCoreSeconds, coreSeconds, lacking } }: CostView): string | null {
  if (lostCoreSeconds === null || !coreSeconds || lacking?.coreSeconds) return describeLack(lacking?.lostCoreSeconds);
  return `${formatShare(lostCoreSeconds / coreSeconds)}, in tries that did not succeed`;
}

export function Headline({ cost }: { cost: CostView }) {
  const { usage, busy, tries, running, uncounted, expectedCoreSeconds, isOver } = cost;
  const tile = (name: UsageFigure) => ({ value: figureOf(usage, name), note: describeLack(usage.lacking?.[name]) });
  const cores = tile('coreSeconds');
  // A small part of an hour is hard to picture.
  const asTime =
    usage.coreSeconds && usage.coreSeconds < 1800 ? `one core for ${formatDuration(usage.coreSeconds)}` : null;
  const isForeseeable = usage.coreSeconds !== null && !usage.lacking?.coreSeconds;
  return (
    <section aria-label="Usage" className="card flex flex-col gap-3 p-4">
      {cost.steps.length > 0 && <h2 className="font-semibold">The whole run</h2>}
      <dl className="grid grid-cols-2 gap-4 @lg:grid-cols-3 @3xl:auto-cols-fr @3xl:grid-flow-col @3xl:grid-cols-none">
        <Tile
          name={isOver ? 'Core-hours' : 'Core-hours so far'}
          value={cores.value}
          note={cores.note ?? asTime ?? `in ${plural(tries, 'try')}`}
        />
        {!isOver && (
          <Tile
            name="Expected at the end"
            value={expectedCoreSeconds === null ? null : `about ${formatHours(expectedCoreSeconds)}`}
            note={
              expectedCoreSeconds === null
                ? isForeseeable && `until ${cost.steps.length > 0 ? 'each step has a chunk' : 'a chunk is'} done`
                : 'if no more tries fail'
            }
          />
        )}
        <Tile name="CPUs busy" value={busy && formatShare(busy.share)} note={busyNote(cost)} />
        <Tile name="Lost core-hours" value={figureOf(usage, 'lostCoreSeconds')} note={lostNote(cost)} />
        <Tile name="GPU-hours" {...tile('gpuSeconds')} />
      </dl>
      {running + uncounted > 0 && (
        <p className="caption border-t pt-2.5">
          {running > 0 && `${plural(running, 'try')} under way ${running === 1 ? 'is' : 'are'} counted up to now. `}
          {uncounted > 0 &&
            `The scheduler has given no figures for ${plural(uncounted, 'try')}, so chunkwatch timed ${uncounted === 1 ? 'it' : 'them'} itself.`}
        </p>
      )}
    </section>
  );
}
