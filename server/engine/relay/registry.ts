import type { Clock } from '../../system/clock';
import type { Clusters } from '../clusters/registry';
import type { Messages } from '../messages/messages';
import type { Runs } from '../runs/registry';
import type { TrackedRun } from '../runs/tracked-run';
import { wholeIdOf } from '../../model/steps/names';
import { Relay } from './relay';

/** One for each whole that chunkwatch launches. Most have nothing to do. */
export class Relays {
  private readonly byId = new Map<string, Relay>();

  constructor(
    private readonly runs: Runs,
    private readonly clusters: Clusters,
    private readonly messages: Messages,
    private readonly clock: Clock,
  ) {
    runs.on('changed', ({ run }, _chunks, events) => {
      // A run's mere progress can wait for the next renewal of the lease.
      if (events.length > 0) this.byId.get(wholeIdOf(run))?.wake();
    });
    runs.on('removed', ({ run }) => {
      void this.byId.get(wholeIdOf(run))?.close();
      this.byId.delete(wholeIdOf(run));
    });
  }

  of(tracked: TrackedRun): Relay {
    const id = wholeIdOf(tracked.run);
    const relay = this.byId.get(id) ?? new Relay(this.runs.wholeOf(tracked), this.clusters, this.messages, this.clock);
    this.byId.set(id, relay);
    return relay;
  }

  /** Settles who sends a message. Where the folder cannot be asked, it is better sent twice than never. */
  async claim(wholeId: string, key: string, channel: string) {
    const whole = this.runs.wholes().find(({ id }) => id === wholeId);
    const cluster = whole?.members.some(({ run }) => run.relay) && this.clusters.get(whole.first.run.cluster);
    if (!whole || !cluster) return 'mine';
    return cluster.remote
      .relayFolder(whole.folder)
      .claim(key, channel)
      .catch(() => 'mine' as const);
  }

  async stop(): Promise<void> {
    await Promise.all([...this.byId.values()].map((relay) => relay.stop()));
  }
}
