/** Reads what some attempts have added to their files, and stores it. It decides nothing about their states. */
import { setImmediate as breathe } from 'node:timers/promises';
import { valuePatternsOf } from '../../formats/log-metrics';
import type { GrowingFiles, Piece } from '../../hosts/growing-files';
import { type SeriesProgress, seriesLimits } from '../../model/analysis/series';
import { nameOfChunk } from '../../model/run/names';
import type { Followed } from '../../store/series';
import type { Commits } from '../runs/commits';
import type { TrackedRun } from '../runs/tracked-run';
import { AttemptSeries, pathOf, type Source, sourcesFor } from './attempt-series';
import { partsOf } from './parts';
import { pieceBytes } from './place';

const requestBytes = 8 * pieceBytes;

interface Wanted {
  series: AttemptSeries;
  source: Source;
  piece: Piece;
}

/** At most one piece of each attempt, since either of its files may send both back to their start. */
function nextRequest(all: readonly AttemptSeries[], sizes: ReadonlyMap<string, number>): Wanted[] {
  const wanted: Wanted[] = [];
  let bytes = 0;
  for (const series of all) {
    for (const source of series.sources) {
      const size = sizes.get(pathOf(series.attempt, source)) ?? 0;
      const piece = series.nextPiece(source, size);
      if (!piece) continue;
      wanted.push({ series, source, piece });
      bytes += piece.bytes ?? Math.max(0, size - piece.from);
      break;
    }
    if (bytes >= requestBytes) break;
  }
  return wanted;
}

const isCurve = (tracked: TrackedRun, chunk: number, name: string) =>
  partsOf(tracked, [chunk], name).some(({ stepsBefore, count }) => stepsBefore + count > 1);

function save(tracked: TrackedRun, read: readonly AttemptSeries[]): void {
  const known = tracked.run.series;
  const next: SeriesProgress = structuredClone(known);
  for (const series of read) {
    const { chunk } = series.attempt;
    for (const [kind, what] of series.omissions)
      next.omissions[kind] ??= `In chunk ${nameOfChunk(tracked.run.spec.axes, chunk)}, ${what}`;
    const { added, dropped } = series.save();
    next.curves = next.curves.filter(
      (name) => !dropped.includes(name) || tracked.store.series.chunksWith(name).length > 0,
    );
    for (const name of added) {
      const fits = next.curves.length < seriesLimits.names && !next.curves.includes(name);
      if (fits && isCurve(tracked, chunk, name)) next.curves.push(name);
    }
    if (added.length + dropped.length + series.omissions.size === 0) continue;
    next.revision = known.revision + 1;
    tracked.figures.outdate(chunk);
  }
  if (next.revision > known.revision) tracked.commit({ run: { series: next } });
}

export async function readSeries(
  tracked: TrackedRun,
  attempts: readonly Followed[],
  files: GrowingFiles,
  commits: Commits,
): Promise<void> {
  const patterns = valuePatternsOf(tracked.run.spec.metrics);
  const pathsOf = (attempt: Followed) => sourcesFor(patterns).map((source) => pathOf(attempt, source));
  const sizes = await files.sizes(attempts.flatMap(pathsOf));
  const written = sizes.size > 0 ? attempts.filter((attempt) => pathsOf(attempt).some((path) => sizes.has(path))) : [];
  const all = written.map((attempt) => new AttemptSeries(attempt, patterns, tracked.store.series));
  for (let wanted; (wanted = nextRequest(all, sizes)).length > 0; ) {
    const pieces = await files.read(wanted.map(({ piece }) => piece));
    for (const [i, { series, source, piece }] of wanted.entries()) {
      const bytes = pieces[i] as Buffer;
      series.takeIn(source, piece, bytes, tracked.driver.now());
      if (bytes.length > 10_000) await breathe();
    }
    commits.together(() =>
      save(
        tracked,
        wanted.map(({ series }) => series),
      ),
    );
  }
}
