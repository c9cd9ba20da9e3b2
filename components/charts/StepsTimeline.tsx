/** All steps on one clock. A dozen steps have thousands of bars, so it is plain SVG and not a chart. */
import { memo, useMemo } from 'react';
import { groupBy } from '@/server/model/lists';
import type { CourseView } from '@/server/model/api/chart-views';
import type { RunView } from '@/server/model/api/views';
import { chunkName } from '@/server/model/run/coordinates';
import { useCourse } from '../data/details';
import { useSnapshot } from '../data/useSnapshot';
import { showStep } from '../run/address';
import { colourOf } from '../states/looks';
import { membersOf, stepName, titleOf } from '../steps/members';
import { Unloaded } from '../ui/Placeholder';
import { Section } from '../ui/Section';
import { formatDuration } from '@/server/model/units';
import { ticksUpTo } from './axes';
import { describeLane, type Lane, lanesOf, partOfCourse, useCourseClock } from './lanes';
import { queueColour } from './phases';

const maxLanePitch = 10;
const minBandHeight = 20;
/** Of all bands together, roughly. */
const mostHeight = 320;
const criticalHeight = 6;
const noLanes: Lane[] = [];

interface BandProps {
  step: RunView;
  lanes: Lane[];
  /** The seconds that the width stands for. */
  length: number;
  maxHeight: number;
}

function Band({ step, lanes, length, maxHeight }: BandProps) {
  const axes = useSnapshot(step, lanes.length > 0)?.axes ?? [];
  const pitch = Math.min(maxLanePitch, maxHeight / lanes.length);
  const height = Math.max(minBandHeight, pitch * lanes.length + criticalHeight);
  const barHeight = pitch > 4 ? pitch - 2 : pitch;
  const percent = (seconds: number) => `${(100 * seconds) / length}%`;
  const marks = lanes.map((lane, i) => {
    const own = lane.isCritical ? Math.max(criticalHeight, barHeight) : barHeight;
    const y = height / 2 + (i + 0.5 - lanes.length / 2) * pitch - own / 2;
    const between = (from: number, to: number) => ({
      x: percent(from),
      width: percent(Math.max(to - from, length / 500)),
      y,
      height: own,
    });
    return (
      <g
        key={lane.chunk}
        data-critical={lane.isCritical}
        className="cursor-pointer hover:opacity-70"
        onClick={() => showStep(stepName(step), { chunk: lane.chunk })}
      >
        <title>{`${chunkName(axes, lane.chunk)}\n${describeLane(lane)}`}</title>
        <rect {...between(lane.submitted, lane.start)} fill={queueColour} />
        {lane.started !== null && <rect {...between(lane.start, lane.end)} fill={colourOf(lane.state)} />}
        {lane.isCritical && (
          <rect {...between(lane.submitted, lane.end)} rx={1} strokeWidth={1.5} className="fill-none stroke-ink" />
        )}
      </g>
    );
  });
  return (
    <svg aria-hidden height={height} className="w-full overflow-visible">
      {marks.filter((_, i) => !lanes[i]?.isCritical)}
      {marks.filter((_, i) => lanes[i]?.isCritical)}
    </svg>
  );
}

const SteadyBand = memo(Band);

function ChainLink({ step, lane }: { step: RunView; lane: Lane }) {
  const axes = useSnapshot(step, step.total > 1)?.axes;
  return (
    <li className="flex max-w-full items-center gap-1.5 not-first:before:text-muted not-first:before:content-['→']">
      <button
        type="button"
        className="h-6 truncate hover:underline"
        onClick={() => showStep(stepName(step), { chunk: lane.chunk })}
      >
        <b className="font-semibold">{titleOf(step)}</b> {axes && chunkName(axes, lane.chunk, 24)}{' '}
        <span className="text-muted">{formatDuration(Math.max(0, lane.end - lane.submitted))}</span>
      </button>
    </li>
  );
}

const rowsOf = ({ timeline }: CourseView) => [
  ['step', 'chunk', 'state', 'submitted (s)', 'started (s)', 'ended (s)', 'critical'],
  ...timeline.map(({ step, chunk, state, submitted, started, ended, isCritical }) => [
    step,
    chunk,
    state,
    submitted,
    started,
    ended,
    isCritical ? 'yes' : 'no',
  ]),
];

export function StepsTimeline({ whole }: { whole: RunView }) {
  const course = useCourse(whole.id);
  const now = useCourseClock(whole, course);
  const timeline = course.data?.timeline;
  const { bands, length } = useMemo(() => {
    const lanes = lanesOf(timeline ?? [], now);
    return { bands: groupBy(lanes, ({ run }) => run), length: Math.max(1, ...lanes.map(({ end }) => end)) };
  }, [timeline, now]);
  if (!course.data) return <Unloaded what="the timeline" query={course} />;
  if (bands.size === 0) return null;
  const steps = membersOf(whole);
  const ticks = ticksUpTo(length);
  return (
    <Section
      title="Timeline of all steps"
      aside="grey is the wait in the queue"
      {...partOfCourse(whole.id, course.data, 'timeline', rowsOf)}
    >
      <div className="grid grid-cols-[fit-content(30%)_1fr] gap-x-3 pr-3 text-xs">
        <div aria-hidden className="relative col-start-2 row-start-1" style={{ gridRowEnd: steps.length + 2 }}>
          {ticks.map(({ seconds, label }) => (
            <div
              key={label}
              className="absolute top-0 bottom-5 border-l"
              style={{ left: `${(100 * seconds) / length}%` }}
            >
              <span className="caption absolute top-full mt-1 -translate-x-1/2 whitespace-nowrap">{label}</span>
            </div>
          ))}
        </div>
        {steps.map((step, i) => (
          <div
            key={step.id}
            className="relative col-span-2 col-start-1 grid grid-cols-subgrid items-center border-b py-0.5"
            style={{ gridRow: i + 1 }}
          >
            <span className="truncate font-medium">{titleOf(step)}</span>
            <SteadyBand
              step={step}
              lanes={bands.get(step.id) ?? noLanes}
              length={length}
              maxHeight={Math.max(40, mostHeight / bands.size)}
            />
          </div>
        ))}
        <div className="col-start-1 h-5" style={{ gridRow: steps.length + 1 }} />
      </div>
      <div className="flex flex-wrap items-center gap-x-3 text-xs">
        <span className="flex items-center gap-1.5 text-muted">
          <span className="h-2 w-4 rounded-xs border-[1.5px] border-ink" />
          The chain that {whole.state === 'running' ? 'sets' : 'set'} the run’s length
        </span>
        <ol aria-label="Critical chain" className="flex min-w-0 flex-wrap gap-x-1.5">
          {steps.map((step) => {
            const lane = bands.get(step.id)?.find(({ isCritical }) => isCritical);
            return lane && <ChainLink key={step.id} step={step} lane={lane} />;
          })}
        </ol>
      </div>
    </Section>
  );
}
