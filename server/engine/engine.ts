/** Puts the engine's parts together. Only the API has this; each part is given just the others that it needs. */
import { isForeign } from '../sources';
import { native } from '../sources/native';
import { Store } from '../store/store';
import { Adoptions } from './adopted/adoptions';
import { AdoptedDriver } from './adopted/driver';
import { watchFolders } from './adopted/folder-watch';
import { Clusters } from './clusters/registry';
import { isJobCheck, JobChecks } from './doctor/job-checks';
import type { Environment } from './environment';
import { Commands } from './launched/commands';
import { LaunchedDriver } from './launched/driver';
import { Launcher } from './launched/launch';
import { Messages } from './messages/messages';
import { Outputs } from './outputs/registry';
import { Relays } from './relay/registry';
import { Runs } from './runs/registry';
import { Removal } from './runs/removal';
import { SeriesLoops } from './series/registry';
import { Publisher } from './views/publisher';

export function createEngine(environment: Environment) {
  const { home, clock } = environment;
  // First, so that a mistake in config.yaml is reported before anything is opened.
  const configs = environment.readConfig();
  const store = new Store(environment.openDatabase(), clock);

  const runs: Runs = new Runs(store, clock, (tracked) =>
    tracked.run.source === native.name && !isForeign(tracked.run)
      ? new LaunchedDriver(tracked, runs, clusters, clock, (own) => relays.of(own))
      : new AdoptedDriver(tracked, clusters, clock),
  );
  const clusters: Clusters = new Clusters(environment, store, (jobName) => runs.launcherOf(jobName));
  const outputs = new Outputs(runs, clusters, store.written, environment);
  const series = new SeriesLoops(runs, clusters, clock);
  const publisher = new Publisher(runs, clusters, store.events, environment);
  const messages = new Messages(runs, clusters, store.messages, environment, (...message) => relays.claim(...message));
  const relays: Relays = new Relays(runs, clusters, messages, clock);
  const jobChecks = new JobChecks(clusters, store, outputs.safeguard, { home, clock });
  const adoptions = new Adoptions(runs, clusters, (folder) => jobChecks.ownsFolder(folder));
  const folderWatch = watchFolders(adoptions, clusters, store, clock);

  return {
    home,
    token: store.token(),
    runs,
    events: store.events,
    clusters,
    outputs,
    series,
    publisher,
    adoptions,
    jobChecks,
    messages,
    launcher: new Launcher(runs, clusters, clock),
    commands: new Commands(runs, clusters),
    removal: new Removal(runs, outputs, clock),

    start(): void {
      clusters.apply(configs);
      runs.load((run) => !isJobCheck(run));
      messages.start();
      jobChecks.load();
      folderWatch.start();
    },

    async close(): Promise<void> {
      await relays.stop();
      await messages.outbox.stop();
      // Together, since closing a cluster is what ends the calls that the others wait for.
      await Promise.all([outputs, series, runs, jobChecks, folderWatch, clusters].map((part) => part.stop()));
      publisher.close();
      store.close();
    },
  };
}

export type Engine = ReturnType<typeof createEngine>;
