/** Brings the outputs of confirmed chunks to this machine. */
import { type Problem, partOf, type Transfer } from '../../collect/fetch';
import type { Attempt } from '../../model/attempt/attempt';
import { judge } from '../../model/attempt/judge';
import { sumCounts } from '../../model/attempt/states';
import { FolderGone, messageOf } from '../../model/errors';
import { sum } from '../../model/lists';
import { formatSize } from '../../model/units';
import type { Cluster } from '../clusters/cluster';
import type { Environment } from '../environment';
import { changing } from '../runs/change';
import type { TrackedRun } from '../runs/tracked-run';
import { transfersOf } from './paths';

const elsewhere = 'They stay on the cluster. Free some space, and fetching goes on by itself.';
const forNow = (why: string) => `Outputs cannot be fetched for now, and stay on the cluster: ${why}`;

function isDiskFull(error: unknown): boolean {
  const { code, errno } = error as NodeJS.ErrnoException;
  return /ENOSPC|EDQUOT|-122/.test(`${code} ${errno}`);
}

export class Fetcher {
  constructor(
    private readonly tracked: TrackedRun,
    private readonly here: Pick<Environment, 'home' | 'clock' | 'disk'>,
  ) {}

  async pass(cluster: () => Cluster): Promise<void> {
    const { tracked } = this;
    const { home } = this.here;
    try {
      let doubt: string | undefined;
      for (let after = 0; tracked.isBehind; ) {
        const attempts = tracked.store.attempts.unfetched(after, 500);
        if (attempts.length === 0) break;
        const transfers = attempts.map((attempt) => transfersOf(tracked, attempt, home));
        if (!this.hasRoom(transfers)) return;
        doubt = (await this.fetch(cluster(), attempts, transfers)) ?? doubt;
        after = attempts.at(-1)?.chunk ?? 0;
      }
      tracked.setTrouble('fetch', doubt ? forNow(doubt) : null);
      tracked.setTrouble('disk', null);
    } catch (error) {
      if (isDiskFull(error))
        tracked.setTrouble(
          'disk',
          `The disk of ${home.outputs} is full, so outputs are not being fetched. ${elsewhere}`,
        );
      else tracked.setTrouble('fetch', forNow(messageOf(error)));
    }
  }

  /** Judged by the size that the whole run is heading for, so that a laptop's disk is not filled in vain. */
  private hasRoom(transfers: readonly Transfer[][]): boolean {
    const { tracked } = this;
    const { home, disk } = this.here;
    const { fetched, fetchedBytes, unfetched } = tracked.run.tally;
    const inHand = sum(transfers.flat().map(({ bytes }) => bytes));
    const toCome =
      unfetched + sumCounts(tracked.counts, ['waiting', 'queued', 'running', 'finishing']) - transfers.length;
    const projected = inHand + (toCome * (fetchedBytes + inHand)) / (fetched + transfers.length);
    const free = disk.freeBytes(home.outputs);
    const large = transfers.flat().filter(({ bytes }) => bytes > 2 ** 23);
    const fits = projected - sum(large.map((file) => disk.sizeOf(partOf(file)) ?? 0)) <= free;
    const need = `the outputs need about ${formatSize(projected)} more, and ${home.outputs} has ${formatSize(free)} free`;
    tracked.setTrouble('disk', fits ? null : `Fetching is paused: ${need}. ${elsewhere}`);
    return fits;
  }

  /** A run's folder may only have been moved for a moment, so its files count as gone when it stays away. */
  private async transfer({ remote, config }: Cluster, files: readonly Transfer[]): Promise<Map<Transfer, Problem>> {
    const { folderAbsence } = this.tracked.driver;
    try {
      return await folderAbsence.reading(() => remote.fetch(files));
    } catch (error) {
      if (!(error instanceof FolderGone && folderAbsence.isForGood(config.fileLatencyMs))) throw error;
      return new Map(files.map((file) => [file, { isCertain: true, what: "is gone, with the run's folder" }]));
    }
  }

  /** Gives what could not be read, if anything. That says nothing of its chunk, which stays as it is. */
  private async fetch(cluster: Cluster, attempts: readonly Attempt[], transfers: readonly Transfer[][]) {
    const { tracked } = this;
    const { clock } = this.here;
    const began = clock.steady();
    const guessed = cluster.host.now();
    const problems = await this.transfer(cluster, transfers.flat());
    // On the host's clock, which is not known before its first answer. Worked back from that, a sleep may be missed.
    const askedAt = Math.min(guessed, cluster.host.now() - (clock.steady() - began));
    const changes = attempts.flatMap((attempt, i) => {
      const missed = transfers[i]?.filter((file) => problems.has(file)) ?? [];
      if (missed.length === 0) return changing(attempt, (present) => ({ ...present, fetched: true }));
      const bad = missed.find((file) => problems.get(file)?.isCertain);
      // A new file may only be slow to show on the login node.
      const isFresh = askedAt - (attempt.endedAt ?? 0) < cluster.config.fileLatencyMs;
      if (!bad || isFresh) return [];
      const verdict = judge({
        result: { kind: 'damaged', detail: `Its output "${bad.name}" ${problems.get(bad)?.what}.` },
      });
      return changing(attempt, (present) => ({ ...present, ...verdict }));
    });
    const { spent } = tracked.run;
    const transferBack = spent.transferBack + (clock.steady() - began) / 1000;
    tracked.driver.record({ attempts: changes, run: { spent: { ...spent, transferBack } } });
    const [file, problem] = [...problems].find(([, { isCertain }]) => !isCertain) ?? [];
    return file && `${file.remote} ${problem?.what}.`;
  }
}
