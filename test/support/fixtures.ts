// Things that are cleaned up when the Vitest test that made them ends.
import { onTestFinished } from 'vitest';
import { Dashboard } from './dashboard';
import { Site } from './lab';

export function closing(thing) {
  onTestFinished(() => thing.close(), 120_000);
  return thing;
}

export const dashboard = (clusters?) => closing(new Dashboard(clusters));

/** A dashboard whose cluster `lab` is one of the lab's schedulers, over SSH. */
export function labDashboard(scheduler, settings = {}) {
  const site = closing(new Site(scheduler));
  return { site, app: dashboard({ lab: site.cluster(settings) }) };
}

export const states = (run) => run.chunks.map(({ state, cause }) => (cause ? `${state}:${cause}` : state));
