/** One attempt's series: which of its files to read on, and what their new lines add. */
import { matchesOf, numberIn } from '../../formats/log-metrics';
import { readMetricLine } from '../../formats/metric-lines';
import type { Piece } from '../../hosts/growing-files';
import { toMetricValue } from '../../model/analysis/metrics';
import { type Omission, seriesLimits } from '../../model/analysis/series';
import { hasEnded } from '../../model/attempt/attempt';
import { shortened } from '../../model/text';
import { formatSize } from '../../model/units';
import { attemptName } from '../../sources/native/layout';
import type { Followed, Reading, SeriesStore } from '../../store/series';
import { fileStart, nextPiece, type Taken, take, type Writer } from './place';

type Patterns = readonly (readonly [name: string, pattern: string])[];
export type Source = keyof Reading['places'];

/** A log is read only for the run file's patterns. */
export const sourcesFor = (patterns: Patterns): Source[] => (patterns.length > 0 ? ['metrics', 'log'] : ['metrics']);

export const pathOf = (attempt: Followed, source: Source) => `logs/${attemptName(attempt)}.${source}`;

const unread = (): Reading => ({ places: {}, points: 0, latest: {} });

const quoted = (text: string) => JSON.stringify(shortened(text.trim(), 80));

export class AttemptSeries {
  /** What was left out since it was last stored, in words. */
  readonly omissions = new Map<Omission, string>();
  private reading: Reading;
  /** By name: value, time, value, time… */
  private readonly added = new Map<string, number[]>();
  private isRewritten = false;
  private restarts = 0;
  private readonly atEnd = new Set<Source>();

  constructor(
    readonly attempt: Followed,
    private readonly patterns: Patterns,
    private readonly store: SeriesStore,
  ) {
    this.reading = store.readingOf(attempt) ?? unread();
  }

  /** Those that may have more. */
  get sources(): Source[] {
    // A file that is written anew as fast as it is read waits for the next time.
    if (this.restarts > 1) return [];
    return sourcesFor(this.patterns).filter(
      (source) => !this.atEnd.has(source) && !this.reading.places[source]?.isGivenUp,
    );
  }

  /** Null if the file has nothing new. At the end it is read once even so, since it may have been written anew. */
  nextPiece(source: Source, size: number): Piece | null {
    const place = this.reading.places[source] ?? fileStart;
    const hasNews = size !== place.size || (this.writer !== 'running' && !place.isFinal);
    return size > 0 && hasNews ? nextPiece(pathOf(this.attempt, source), place, size) : null;
  }

  takeIn(source: Source, piece: Piece, bytes: Buffer, now: number): void {
    const taken = take(this.reading.places[source] ?? fileStart, piece, bytes, this.writer);
    if (!taken) return this.restart();
    if (bytes.length !== piece.bytes) this.atEnd.add(source);
    this.reading.places[source] = taken.place;
    const seenAt = Math.min(now, this.attempt.endedAt ?? now);
    if (source === 'metrics') this.addLines(taken.text, seenAt);
    else this.addMatches(taken, seenAt);
    const file = source === 'log' ? 'log' : '$CHUNK_METRICS';
    if (taken.place.offset > seriesLimits.fileBytes)
      this.giveUp(source, 'size', `only ${formatSize(seriesLimits.fileBytes)} of its ${file} are followed.`);
    if (this.reading.points > seriesLimits.points)
      this.giveUp(source, 'size', `a try may give ${seriesLimits.points.toLocaleString('en')} points.`);
  }

  /** Gives the names that have gained points, and those that are gone. */
  save(): { added: string[]; dropped: string[] } {
    const { attempt, store, added } = this;
    const cleared = this.isRewritten ? store.clear(attempt) : [];
    const names = { added: [...added.keys()], dropped: cleared.filter((name) => !added.has(name)) };
    for (const [name, points] of added) store.append(attempt, name, points);
    store.saveReading(attempt, this.reading);
    added.clear();
    this.isRewritten = false;
    return names;
  }

  private get writer(): Writer {
    const { state, cause } = this.attempt;
    if (!hasEnded(state)) return 'running';
    return state === 'done' || cause === 'exit' ? 'finished' : 'stopped';
  }

  private restart(): void {
    this.reading = unread();
    this.added.clear();
    this.atEnd.clear();
    this.isRewritten = true;
    this.restarts++;
  }

  private addLines(text: string, seenAt: number): void {
    for (const line of text.split(/[\r\n]/)) {
      const told = readMetricLine(line);
      if (told?.kind === 'metric') this.add(told.name, told.value, told.at ?? seenAt);
      // The wrapper writes those words when the scheduler starts the job once more.
      else if (!told && !/^\s*$|^again$| cut off$/.test(line)) {
        const typed = line.replace(/^at \S+ /, '');
        this.omit(
          'line',
          () => `the line ${quoted(typed)} was left out. Write a name and a number, as in "metric loss 0.25".`,
        );
      }
    }
  }

  private addMatches({ before, text }: Taken, seenAt: number): void {
    for (const [name, pattern] of this.patterns) {
      const matches = matchesOf(pattern, text, before);
      if (!matches) return this.giveUp('log', 'pattern', `the pattern for "${name}" takes too long.`);
      for (const match of matches) {
        const value = numberIn(match);
        if (value !== null) this.add(name, value, seenAt);
        else this.omit('match', () => `the pattern for "${name}" found ${quoted(match)}, which is no number.`);
      }
    }
  }

  private add(name: string, value: number, at: number): void {
    const { reading, added } = this;
    if (!Object.hasOwn(reading.latest, name) && Object.keys(reading.latest).length >= seriesLimits.names)
      return this.omit('names', () => `"${name}" was left out: a try may give ${seriesLimits.names} names.`);
    if (++reading.points > seriesLimits.points) return;
    reading.latest[name] = toMetricValue(value);
    const points = added.get(name);
    if (points) points.push(value, at);
    else added.set(name, [value, at]);
  }

  private omit(kind: Omission, why: () => string): void {
    if (!this.omissions.has(kind)) this.omissions.set(kind, why());
  }

  /** What was last read of that file is no longer the latest. The job's own report gives that, when it ends. */
  private giveUp(source: Source, kind: Omission, why: string): void {
    const { reading, patterns } = this;
    const sourceOf = (name: string) => (patterns.some(([own]) => own === name) ? 'log' : 'metrics');
    reading.places[source] = { ...fileStart, isGivenUp: true };
    reading.latest = Object.fromEntries(Object.entries(reading.latest).filter(([name]) => sourceOf(name) !== source));
    this.omit(kind, () => `curves end early: ${why}`);
  }
}
