/** What the charts of a run's course have in common. */
import type { UseQueryResult } from '@tanstack/react-query';
import type { CourseView } from '@/server/model/api/chart-views';
import type { RunView } from '@/server/model/api/views';
import type { Cell } from '@/server/model/text';
import { formatDuration } from '@/server/model/units';
import { call } from '../data/api';
import { everyRowOf } from '../data/details';
import { useNow } from '../ui/useNow';

/** What has not started or ended yet reaches up to now. */
export const lanesOf = (timeline: CourseView['timeline'], now: number) =>
  timeline.map((lane) => ({ ...lane, start: lane.started ?? now, end: lane.ended ?? now }));

export type Lane = ReturnType<typeof lanesOf>[number];

export function describeLane({ state, submitted, start, end }: Lane): string {
  const between = (from: number, to: number) => formatDuration(Math.max(0, to - from));
  return `${state}: ${between(submitted, start)} in the queue, ${between(start, end)} running`;
}

/** The course's `now`, moving on, so that live attempts grow between two answers. */
export function useCourseClock(run: RunView, course: UseQueryResult<CourseView>): number {
  const clock = useNow(run.state === 'running' ? 3000 : 3_600_000);
  return (course.data?.now ?? 0) + Math.max(0, clock - course.dataUpdatedAt) / 1000;
}

const capTexts = {
  timeline: 'chunks: the longest of each few neighbours',
  progress: 'points, evenly spread',
  memory: 'chunks: the largest of each few neighbours',
};

/** The table and the cap of a section that draws one part of a run's course. */
export const partOfCourse = (
  run: string,
  course: CourseView,
  part: keyof typeof capTexts,
  tableOf: (course: CourseView) => Cell[][],
) => ({
  table: () => tableOf(course),
  cap: {
    shown: course[part].length,
    total: course.counts[part],
    which: capTexts[part],
    every: async () => tableOf(await call('GET /runs/{id}/course', everyRowOf(run))),
  },
});
