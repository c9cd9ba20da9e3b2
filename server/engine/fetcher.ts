/** Brings the outputs of confirmed chunks to this machine. */
import { extname, join } from 'node:path';
import { fetchFiles, type Transfer } from '../collect/fetch';
import type { Host } from '../hosts/host';
import { type Attempt, failure } from '../model/attempt';
import type { ClusterConfig } from '../model/cluster';
import { messageOf } from '../model/errors';
import type { Run } from '../model/run';
import { toCell } from '../model/states';
import type { Home } from '../system/paths';
import { commitAndMend } from './mend';
import type { TrackedRun } from './tracked-run';

export const outputsFolder = (home: Home, run: Run) => join(home.outputs, run.id, 'chunks');

export function transfersOf(tracked: TrackedRun, attempt: Attempt, home: Home): Transfer[] {
  const { run } = tracked;
  return run.spec.outputs.flatMap(({ name, file }) => {
    const recorded = attempt.outputs.find((output) => output.name === name);
    const remote = `${tracked.launcher.files(run, tracked.placed(attempt)).outputs}/${file}`;
    return recorded
      ? { ...recorded, remote, local: join(outputsFolder(home, run), name, attempt.chunk + extname(file)) }
      : [];
  });
}

export class Fetcher {
  /** When each chunk's output was first found wanting. It may only be slow to show on this node. */
  private readonly doubtedSince = new Map<number, number>();

  constructor(
    private readonly tracked: TrackedRun,
    private readonly host: Host,
    private readonly home: Home,
    private readonly config: ClusterConfig,
  ) {}

  async pass(): Promise<void> {
    const { tracked } = this;
    try {
      for (let after = 0; tracked.run.tally.unfetched > 0; ) {
        const attempts = tracked.store.attempts.unfetched(after, 200);
        if (attempts.length === 0) break;
        await this.fetch(attempts);
        after = attempts.at(-1)?.chunk ?? 0;
      }
      tracked.setTrouble('fetch', null);
    } catch (error) {
      tracked.setTrouble('fetch', `Outputs cannot be fetched for now, and stay on the cluster: ${messageOf(error)}`);
    }
  }

  private async fetch(attempts: readonly Attempt[]): Promise<void> {
    const { tracked } = this;
    const began = Date.now();
    const transfers = attempts.map((attempt) => transfersOf(tracked, attempt, this.home));
    const problems = await fetchFiles(this.host, transfers.flat());
    const changed = attempts.flatMap((attempt, i): Attempt[] => {
      // The chunk may have been told to run again meanwhile.
      if (tracked.cellOf(attempt.chunk) !== toCell('done')) return [];
      const bad = transfers[i]?.find((file) => problems.has(file));
      const since = this.doubtedSince.get(attempt.chunk) ?? began;
      this.doubtedSince.delete(attempt.chunk);
      if (!bad) return [{ ...attempt, fetched: true }];
      if (began - since >= this.config.fileLatencyMs)
        return [{ ...attempt, ...failure('output', `Its output "${bad.name}" ${problems.get(bad)}.`) }];
      this.doubtedSince.set(attempt.chunk, since);
      return [];
    });
    const { spent } = tracked.run;
    commitAndMend(
      tracked,
      {
        attempts: changed,
        run: { spent: { ...spent, transferBack: spent.transferBack + (Date.now() - began) / 1000 } },
      },
      this.config,
    );
  }
}
