/** What a merge finds out about its chunks. */
import { commonest } from '../model/lists';
import { formatRanges } from '../model/ranges';
import { type Axis, numberingOf } from '../model/run/axes';
import type { Gap } from '../model/run/collection';
import { gapsOf } from '../model/run/gaps';
import { describeChunks } from '../model/run/names';
import { shortened } from '../model/text';

/**
 * Each `why` completes "The chunk's output …". A chunk keeps the first that it is given. The formats know chunks by
 * their places, and what is given out has their numbers.
 */
export class Findings {
  /** Damaged files, which another try may mend. */
  readonly faults = new Map<number, string>();
  /** Sound files that cannot go with the others. Another try would write the same again. */
  readonly misfits = new Map<number, string>();
  /** What was done to make the chunks fit. */
  readonly notes = new Set<string>();
  /** What may make the result other than the user expects. */
  readonly warnings = new Set<string>();
  /** A gap of unknown length lies before some chunk. */
  hasAssumedLength = false;

  constructor(private readonly axes: readonly Axis[]) {}

  numberOf(place: number): number {
    return numberingOf(this.axes).chunkAt(place);
  }

  /** `chunk year=1994` */
  named(chunk: number): string {
    return describeChunks(this.axes, String(this.numberOf(chunk)));
  }

  fault(chunk: number, why: string): void {
    if (!this.rejects(chunk)) this.faults.set(chunk, why);
  }

  misfit(chunk: number, why: string): void {
    if (!this.rejects(chunk)) this.misfits.set(chunk, why);
  }

  rejects(chunk: number): boolean {
    return this.faults.has(chunk) || this.misfits.has(chunk);
  }

  /** Takes the rejected chunks out of a map. */
  prune(chunks: Map<number, unknown>): void {
    for (const chunk of [...this.faults.keys(), ...this.misfits.keys()]) chunks.delete(chunk);
  }

  noteEmpty(chunks: Iterable<number>): void {
    const ranges = formatRanges(Array.from(chunks, (place) => this.numberOf(place)));
    if (ranges) this.notes.add(`${describeChunks(this.axes, ranges).replace(/^chunk/, 'Chunk')} found nothing.`);
  }

  noteDropped(attributes: readonly string[]): void {
    if (attributes.length > 0)
      this.notes.add(`Attributes that differ between chunks are left out: ${shortened(attributes.join(', '), 300)}.`);
  }

  gaps(output: string): Gap[] {
    const numbered = (whys: Map<number, string>) =>
      Array.from(whys, ([place, why]): [number, string] => [this.numberOf(place), why]);
    return [...gapsOf(output, numbered(this.faults), 'rerun'), ...gapsOf(output, numbered(this.misfits), 'change')];
  }
}

const listed = (traits: readonly string[]) => shortened(traits.join(', '), 200);

/**
 * Takes out the chunks that differ from most, and gives one of the rest. `describe` lists a chunk's traits, each
 * completing "has …", and `advice` says what to change.
 */
export function keepAlike<Chunk>(
  chunks: Map<number, Chunk>,
  findings: Findings,
  describe: (chunk: Chunk) => string[],
  advice: string,
): Chunk | undefined {
  const described = [...chunks].map(([index, chunk]) => {
    const traits = describe(chunk).toSorted();
    return { index, chunk, traits, key: JSON.stringify(traits) };
  });
  const usual = commonest(described, ({ key }) => key);
  if (!usual) return undefined;
  const other = findings.named(usual.index);
  for (const { index, traits, key } of described) {
    if (key === usual.key) continue;
    const own = listed(traits.filter((trait) => !usual.traits.includes(trait)));
    const lacking = listed(usual.traits.filter((trait) => !traits.includes(trait)));
    const difference = !own
      ? `lacks ${lacking}, which ${other} has`
      : `has ${own}, ${lacking ? `where ${other} has ${lacking}` : `which ${other} lacks`}`;
    findings.misfit(index, `${difference}. ${advice}`);
    chunks.delete(index);
  }
  return usual.chunk;
}
