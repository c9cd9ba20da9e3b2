import { keepPreviousData, useQuery } from '@tanstack/react-query';
import { useEffect, useMemo, useRef } from 'react';
import { pointsAsCsv, pointsHeader } from '@/server/model/analysis/curves';
import type { PointPage } from '@/server/model/api/series-views';
import type { Cause, ChunkState } from '@/server/model/attempt/states';
import { call } from './api';
import { refresh } from './client';
import { throttle } from './throttle';

const pauseMs = 250;

export interface CurveQuery {
  name: string;
  points: number;
  state?: ChunkState;
  cause?: Cause;
}

export function useCurve(run: string, query: CurveQuery, isWanted: boolean) {
  return useQuery({
    queryKey: ['curves', run, query],
    queryFn: () => call('GET /runs/{id}/curve', { params: { id: run }, query }),
    enabled: isWanted,
    structuralSharing: false,
    placeholderData: keepPreviousData,
  });
}

/** Loads the curves again when `news` changes, which it does far less often than the run. */
export function useLiveCurves(run: string, news: string): void {
  const reload = useMemo(() => throttle(() => refresh(['curves', run]), pauseMs), [run]);
  const known = useRef(news);
  useEffect(() => {
    if (known.current !== news) reload();
    known.current = news;
  }, [news, reload]);
}

/** Every point, and not only those that are drawn. */
export async function curveAsCsv(run: string, name: string): Promise<string> {
  let text = pointsHeader(false);
  for (let from: string | null | undefined; from !== null; ) {
    const page: PointPage = await call('GET /runs/{id}/metrics', { params: { id: run }, query: { name, from } });
    text += pointsAsCsv(page.points);
    from = page.next;
  }
  return text;
}
