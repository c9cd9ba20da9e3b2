/** Brings the outputs of confirmed chunks to this machine. */
import { mkdirSync, statfsSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { fetchFiles, type Transfer } from '../../collect/fetch';
import { extensionOf } from '../../collect/job';
import type { Host } from '../../hosts/host';
import { type Attempt, failure } from '../../model/attempt/attempt';
import type { ClusterConfig } from '../../model/cluster/config';
import { messageOf } from '../../model/errors';
import { groupBy, sum } from '../../model/lists';
import type { Output, Run } from '../../model/run/run';
import { sumCounts, toCell } from '../../model/attempt/states';
import { formatSize } from '../../model/units';
import type { Home } from '../../system/paths';
import { commitAndMend } from '../launched/retries';
import type { TrackedRun } from '../runs/tracked-run';

export const outputsFolder = (home: Home, run: Run) => join(home.outputs, run.id, 'chunks');

export const localPath = (home: Home, run: Run, { name, file }: Output, chunk: number) =>
  `${outputsFolder(home, run)}/${name}/${chunk}${extensionOf(file)}`;

export function transfersOf(tracked: TrackedRun, attempt: Attempt, home: Home): Transfer[] {
  const { run } = tracked;
  return run.spec.outputs.flatMap((output) => {
    const { name, file } = output;
    const recorded = attempt.outputs.find((one) => one.name === name);
    if (!recorded) return [];
    const remote = recorded.place?.path ?? `${tracked.launcher.files(run, tracked.placed(attempt)).outputs}/${file}`;
    return { ...recorded, remote, local: localPath(home, run, output, attempt.chunk) };
  });
}

const elsewhere = 'They stay on the cluster. Free some space, and fetching goes on by itself.';

export class Fetcher {
  constructor(
    private readonly tracked: TrackedRun,
    private readonly host: Host,
    private readonly here: Host,
    private readonly home: Home,
    private readonly config: ClusterConfig,
  ) {}

  async pass(): Promise<void> {
    const { tracked } = this;
    try {
      for (let after = 0; tracked.run.tally.unfetched > 0; ) {
        const attempts = tracked.store.attempts.unfetched(after, 500);
        if (attempts.length === 0) break;
        const transfers = attempts.map((attempt) => transfersOf(tracked, attempt, this.home));
        if (!this.hasRoom(transfers)) return;
        await this.fetch(attempts, transfers);
        after = attempts.at(-1)?.chunk ?? 0;
      }
      tracked.setTrouble('fetch', null);
      tracked.setTrouble('disk', null);
    } catch (error) {
      const isFull = /ENOSPC|EDQUOT|-122/.test(
        `${(error as NodeJS.ErrnoException).code} ${(error as NodeJS.ErrnoException).errno}`,
      );
      if (isFull)
        tracked.setTrouble(
          'disk',
          `The disk of ${this.home.outputs} is full, so outputs are not being fetched. ${elsewhere}`,
        );
      else
        tracked.setTrouble('fetch', `Outputs cannot be fetched for now, and stay on the cluster: ${messageOf(error)}`);
    }
  }

  /** Judged by the size that the whole run is heading for, so that a laptop's disk is not filled in vain. */
  private hasRoom(transfers: readonly Transfer[][]): boolean {
    const { tracked, home } = this;
    const { fetched, fetchedBytes, unfetched } = tracked.run.tally;
    const inHand = sum(transfers.flat().map(({ bytes }) => bytes));
    const toCome =
      unfetched + sumCounts(tracked.counts, ['waiting', 'queued', 'running', 'finishing']) - transfers.length;
    const projected = inHand + (toCome * (fetchedBytes + inHand)) / (fetched + transfers.length);
    mkdirSync(home.outputs, { recursive: true });
    const { bavail, bsize } = statfsSync(home.outputs);
    const begun = sum(
      transfers
        .flat()
        .filter(({ bytes }) => bytes > 2 ** 23)
        .map(({ local }) => statSync(`${local}.part`, { throwIfNoEntry: false })?.size ?? 0),
    );
    const fits = projected - begun <= bavail * bsize;
    tracked.setTrouble(
      'disk',
      fits
        ? null
        : `Fetching is paused: the outputs need about ${formatSize(projected)} more, and ${home.outputs} has ${formatSize(bavail * bsize)} free. ${elsewhere}`,
    );
    return fits;
  }

  private async fetch(attempts: readonly Attempt[], transfers: readonly Transfer[][]): Promise<void> {
    const { tracked, host, config } = this;
    const began = Date.now();
    const problems = new Map<Transfer, string>();
    for (const [isHere, files] of groupBy(transfers.flat(), ({ place }) => place?.isHere === true)) {
      for (const [file, problem] of await fetchFiles(isHere ? this.here : host, files)) problems.set(file, problem);
    }
    const changed = attempts.flatMap((attempt, i): Attempt[] => {
      // The chunk may have been told to run again meanwhile.
      if (tracked.cellOf(attempt.chunk) !== toCell('done')) return [];
      const bad = transfers[i]?.find((file) => problems.has(file));
      if (!bad) return [{ ...attempt, fetched: true }];
      // A new file may only be slow to show on the login node.
      const isFresh = host.now() - (attempt.endedAt ?? 0) < config.fileLatencyMs;
      return isFresh ? [] : [{ ...attempt, ...failure('output', `Its output "${bad.name}" ${problems.get(bad)}.`) }];
    });
    const { spent } = tracked.run;
    commitAndMend(
      tracked,
      {
        attempts: changed,
        run: { spent: { ...spent, transferBack: spent.transferBack + (Date.now() - began) / 1000 } },
      },
      config,
    );
  }
}
