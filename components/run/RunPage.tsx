'use client';

import { usePathname } from 'next/navigation';
import { useRuns } from '../data/runs';
import { useLiveGrid } from '../data/useLiveGrid';
import { runPath } from '../runs/describe';
import { NotFound } from '../shell/NotFound';
import { Unloaded } from '../ui/Placeholder';
import { RunScreen } from './RunScreen';

export function RunPage() {
  // The route's own parameter is always "_" in the static export.
  const pathname = usePathname();
  const runs = useRuns();
  // Asked for beside the runs, and not after them.
  const grid = useLiveGrid(pathname.slice('/runs/'.length));
  if (!runs.data) return <Unloaded what="the run" query={runs} />;
  const run = runs.data.find((candidate) => runPath(candidate) === pathname);
  return run ? <RunScreen key={run.id} run={run} grid={grid} /> : <NotFound what="run" />;
}
