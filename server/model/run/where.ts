/** Choosing chunks by their values, as in `--where sample=C01`. */
import { badInput } from '../errors';
import { groupBy } from '../lists';
import { formatRanges, parseChunkList } from '../ranges';
import { didYouMean, firstFew, nearest, shortened } from '../text';
import { type Axis, axisLabel, axisLabels, membersOf, type PlainAxis, totalChunks } from './axes';
import { positionAlong, type VaryingAxis, varyingAxes } from './coordinates';
import { sharedLength } from './telling';

export interface ChunkChoice {
  /** As in `1-4,7`. */
  only?: string;
  /** Each is NAME=VALUE. Different names must all match, and one that is given twice may have either value. */
  where?: readonly string[];
}

const quoted = (text: string) => JSON.stringify(shortened(text, 300));

function nearestValue(typed: string, values: readonly string[]): string | null {
  const distances = values.map((value) => Math.abs(Number.parseFloat(typed) - Number(value)));
  if (Number.isFinite(Number(typed)) && distances.every(Number.isFinite))
    return values[distances.indexOf(distances.reduce((a, b) => Math.min(a, b)))] ?? null;
  // Comparing spellings is slow, so of a long axis only the values that begin most alike are tried.
  const alike = [...groupBy(values, (value) => sharedLength(typed, value))].sort(([a], [b]) => b - a);
  return nearest(typed, alike.flatMap(([, group]) => group.slice(0, 1000)).slice(0, 1000));
}

function unknownValue(name: string, typed: string, values: readonly string[]): Error {
  const distinct = [...new Set(values)];
  const guess = nearestValue(typed, distinct);
  const examples = firstFew(distinct, 5).map((value) => shortened(value, 60));
  const help = guess === null ? `Its values are: ${examples.join(', ')}.` : `The nearest is ${quoted(guess)}.`;
  return badInput(`No chunk has ${quoted(typed)} as its ${name}. ${help}`);
}

function unknownName(condition: string, members: readonly PlainAxis[]): Error {
  const [first] = members;
  if (!first) return badInput('This run has no axes, so its one chunk has no values to choose it by.');
  const [typed = '', value] = condition.split('=');
  if (value === undefined || typed === '')
    return badInput(
      `${quoted(condition)} is not NAME=VALUE. Example: ${first.name}=${shortened(axisLabel(first, 0), 60)}`,
    );
  const names = members.map(({ name }) => name);
  const help = didYouMean(typed, names) || ` It has: ${firstFew(names, 20).join(', ')}.`;
  return badInput(`This run has no axis or column ${quoted(typed)}.${help}`);
}

/** For each axis or column that is named, whether each of its positions has a wanted value. */
function wantedPositions(axes: readonly Axis[], where: readonly string[]): Map<PlainAxis, boolean[]> {
  const members = axes.flatMap(membersOf);
  // Both a name and a value may hold `=`.
  const longestFirst = members.toSorted((a, b) => b.name.length - a.name.length);
  const byMember = groupBy(where, (condition) => {
    const member = longestFirst.find(({ name }) => condition.startsWith(`${name}=`));
    if (!member) throw unknownName(condition, members);
    return member;
  });
  const wanted = new Map<PlainAxis, boolean[]>();
  for (const [member, conditions] of byMember) {
    const typed = new Set(conditions.map((condition) => condition.slice(member.name.length + 1)));
    const values = axisLabels(member);
    const found = new Set(values.filter((value) => typed.has(value)));
    for (const value of typed) if (!found.has(value)) throw unknownValue(member.name, value, values);
    wanted.set(
      member,
      values.map((value) => typed.has(value)),
    );
  }
  return wanted;
}

/** In ascending order. With neither `only` nor `where`, all of them. A choice that matches none is an error. */
export function chooseChunks(axes: readonly Axis[], { only, where }: ChunkChoice): number[] {
  const total = totalChunks(axes);
  let chunks = only === undefined ? Array.from({ length: total }, (_, i) => i + 1) : parseChunkList(only, total);
  if (where === undefined) return chunks;
  if (where.length === 0) throw badInput('"where" needs at least one NAME=VALUE. Leave it out to choose every chunk.');
  const wanted = wantedPositions(axes, where);
  for (const along of varyingAxes(axes)) {
    for (const member of membersOf(along.axis)) {
      const isWanted = wanted.get(member);
      if (isWanted) chunks = chunks.filter((chunk) => isWanted[positionAlong(along, chunk)]);
    }
  }
  if (chunks.length > 0) return chunks;
  const among = only === undefined ? '' : ` among ${shortened(only, 80)}`;
  throw badInput(`No chunk${among} has ${shortened(where.join(' and '), 300)}.`);
}

/** The same choice as `only` alone. It is undefined, for all chunks, only if neither was given. */
export function resolveOnly(axes: readonly Axis[], choice: ChunkChoice): string | undefined {
  return choice.where === undefined ? choice.only : formatRanges(chooseChunks(axes, choice));
}

/** The names along an axis in whose values the chunks differ. */
function differingNames(along: VaryingAxis, chunks: readonly number[]): string[] {
  const differs = (member: PlainAxis) => {
    const valueOf = (chunk: number) => axisLabel(member, positionAlong(along, chunk));
    const first = valueOf(chunks[0] ?? 1);
    return chunks.some((chunk) => valueOf(chunk) !== first);
  };
  return membersOf(along.axis).flatMap((member) => (differs(member) ? member.name : []));
}

/** Where several chunks match, the error says which names would tell them apart. */
export function chooseOneChunk(axes: readonly Axis[], where: readonly string[]): number {
  const chunks = chooseChunks(axes, { where });
  if (chunks.length === 1) return chunks[0] ?? 1;
  const needed = varyingAxes(axes).flatMap((along) => firstFew(differingNames(along, chunks), 4).join(' or ') || []);
  const help =
    needed.length > 0
      ? `Also give ${needed.join(', and ')}.`
      : `They have the same values, so give the number of one: ${shortened(formatRanges(chunks), 80)}.`;
  throw badInput(`${chunks.length.toLocaleString('en')} chunks have ${shortened(where.join(' '), 300)}. ${help}`);
}
