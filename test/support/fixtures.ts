// Things that are cleaned up when the Vitest test that made them ends.
import { onTestFinished } from 'vitest';
import { Dashboard } from './dashboard';
import { Site } from './lab';
import { StandInSite } from './stand-in-site';

/** A concurrent test must pass its own `onTestFinished`. */
export function closing(thing, whenOver = onTestFinished) {
  whenOver(() => thing.close(), 120_000);
  return thing;
}

export const dashboard = (clusters?, whenOver?) => closing(new Dashboard(clusters), whenOver);

/** A dashboard whose cluster `lab` is one of the lab's schedulers, over SSH. */
export function labDashboard(scheduler, settings = {}, whenOver?) {
  const site = closing(new Site(scheduler), whenOver);
  return { site, app: dashboard({ lab: site.cluster(settings) }, whenOver) };
}

/** The same, with a stand-in on this machine. */
export function standInDashboard(flavour, settings = {}, whenOver?) {
  const site = closing(new StandInSite(flavour), whenOver);
  return { site, app: dashboard({ lab: site.cluster(settings) }, whenOver), cluster: 'lab' };
}

export const states = (run) => run.chunks.map(({ state, cause }) => (cause ? `${state}:${cause}` : state));
