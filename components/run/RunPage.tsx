'use client';

import { usePathname, useSearchParams } from 'next/navigation';
import { useEffect } from 'react';
import { useRuns } from '../data/runs';
import { runPath } from '../runs/describe';
import { NotFound } from '../shell/NotFound';
import { findRun, membersOf, openingStep, stepName } from '../steps/members';
import { Unloaded } from '../ui/Placeholder';
import { pinAddress } from './address';
import { RunScreen } from './RunScreen';

export function RunPage() {
  // The route's own parameter is always "_" in the static export.
  const id = usePathname().slice('/runs/'.length);
  const asked = useSearchParams().get('step');
  const runs = useRuns();
  const { whole, named } = findRun(runs.data ?? [], id) ?? {};
  const shown =
    whole && named === whole ? (membersOf(whole).find((one) => stepName(one) === asked) ?? openingStep(whole)) : named;

  // A step's id becomes its whole's address. The step is written down, or the page would move on with the run.
  const path = whole && runPath(whole);
  const step = shown ? stepName(shown) : null;
  const isPinned = named === whole && step === asked;
  useEffect(() => {
    if (path && !isPinned) pinAddress(path, step);
  }, [path, step, isPinned]);

  if (!runs.data) return <Unloaded what="the run" query={runs} />;
  return whole && shown ? <RunScreen key={whole.id} whole={whole} shown={shown} /> : <NotFound what="run" />;
}
