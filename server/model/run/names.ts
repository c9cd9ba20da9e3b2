/** Chunks in messages: by their values, written as `--where` takes them, and by number only where those do not do. */
import { product } from '../lists';
import { countIn, numbersIn, type Range, rangesIn, toRanges } from '../ranges';
import { quote, shortened } from '../text';
import { plural } from '../units';
import { type Axis, axisLabel, hasGrown, numberingOf, type PlainAxis, totalChunks, withoutGrowth } from './axes';
import { briefLabel } from './brief';
import { namingAxes, positionAlong, type VaryingAxis, varyingAxes } from './coordinates';
import { isCommands, namingMembers } from './naming';

const maxValueLength = 60;
const maxNamed = 3;

const asWord = (text: string) => (/^[\p{L}\d_.,:=+%@/…-]+$/u.test(text) ? text : quote(text));

const repeating = new WeakMap<PlainAxis, boolean>();

function hasRepeats(member: PlainAxis): boolean {
  const repeats =
    repeating.get(member) ?? (member.kind === 'values' && new Set(member.values).size < member.values.length);
  repeating.set(member, repeats);
  return repeats;
}

/** Its name along this axis is whole, and no other chunk's. */
function isExact(along: VaryingAxis, chunk: number): boolean {
  const members = namingMembers(along.axis);
  const isShort = (member: PlainAxis) => axisLabel(member, positionAlong(along, chunk)).length <= maxValueLength;
  return members.every(isShort) && (members.length > 1 || !members.some(hasRepeats));
}

function conditionsAlong(along: VaryingAxis, chunk: number): string[] {
  return namingMembers(along.axis).map((member) => {
    const value = briefLabel(member, positionAlong(along, chunk), maxValueLength);
    return isCommands(member) ? `"${value}"` : `${member.name}=${asWord(value)}`;
  });
}

/** `lon=21 sdate=2003`, or `"python … --lr 0.1" #17`. In a run without axes it is `1`. */
export function nameOfChunk(axes: readonly Axis[], chunk: number): string {
  const naming = namingAxes(axes);
  const name = naming.flatMap((along) => conditionsAlong(along, chunk)).join(' ');
  return naming.every((along) => isExact(along, chunk)) ? name || String(chunk) : `${name} #${chunk}`;
}

/** `all with year=1994`, if the chunks are that whole slice of the run. */
function wholeSlice(axes: readonly Axis[], chunks: readonly Range[]): string | null {
  if (hasGrown(axes)) {
    const places = Array.from(numbersIn(chunks), (chunk) => numberingOf(axes).placeOf(chunk));
    return wholeSlice(withoutGrowth(axes), toRanges(places));
  }
  const first = chunks[0]?.[0] ?? 1;
  const stays = (along: VaryingAxis, [from, to]: Range) =>
    positionAlong(along, from) === positionAlong(along, first) &&
    ((from - 1) % along.stride) + to - from < along.stride;
  const shared = varyingAxes(axes).filter((along) => chunks.every((range) => stays(along, range)));
  if (countIn(chunks) * product(shared.map(({ length }) => length)) !== totalChunks(axes)) return null;
  if (shared.length === 0) return 'all';
  if (!shared.every((along) => isExact(along, first))) return null;
  return `all with ${shared.flatMap((along) => conditionsAlong(along, first)).join(' ')}`;
}

/** `task=0, task=3, task=7 and 12 more` */
export function namesOfChunks(axes: readonly Axis[], chunks: readonly Range[]): string {
  const count = countIn(chunks);
  const slice = count > maxNamed ? wholeSlice(axes, chunks) : null;
  if (slice) return slice;
  const names: string[] = [];
  for (const chunk of numbersIn(chunks)) if (names.push(nameOfChunk(axes, chunk)) === maxNamed) break;
  return names.join(', ') + (count > maxNamed ? ` and ${(count - maxNamed).toLocaleString('en')} more` : '');
}

/** Of `1-4,7`: `chunk task=0`, or `5 chunks (task=0, task=1, task=2 and 2 more; #1-4,7)`. */
export function describeChunks(axes: readonly Axis[], ranges: string): string {
  const chunks = rangesIn(ranges);
  const count = countIn(chunks);
  const names = namesOfChunks(axes, chunks);
  if (count === 1) return `chunk ${names}`;
  const namesAll = count <= maxNamed || wholeSlice(axes, chunks) !== null;
  return `${plural(count, 'chunk')} (${names}${namesAll ? '' : `; #${shortened(ranges, 80)}`})`;
}

const maxConditions = 6;

/** The flags of a command that choose just these chunks: `--where task=0` where that is short, and else `--only`. */
export function flagsChoosing(axes: readonly Axis[], ranges: string): string {
  const byNumber = `--only ${ranges}`;
  const chunks = [...numbersIn(rangesIn(ranges))];
  const varying = varyingAxes(axes);
  if (varying.length === 1 && varying.flatMap(({ axis }) => namingMembers(axis))[0]?.kind !== 'values') return byNumber;
  const conditions: string[] = [];
  let matching = 1;
  for (const along of varying) {
    // One chunk for each position along the axis.
    const examples = [...new Map(chunks.map((chunk) => [positionAlong(along, chunk), chunk])).values()];
    matching *= examples.length;
    if (examples.length === along.length) continue;
    const members = namingMembers(along.axis);
    // Several rows' values of several columns would also match mixtures of them.
    if (examples.length > (members.length > 1 ? 1 : maxConditions)) return byNumber;
    if (!examples.every((chunk) => isExact(along, chunk))) return byNumber;
    for (const chunk of examples)
      conditions.push(...members.map((member) => `${member.name}=${axisLabel(member, positionAlong(along, chunk))}`));
  }
  if (matching !== chunks.length || conditions.length === 0 || conditions.length > maxConditions) return byNumber;
  return conditions.map((condition) => `--where ${asWord(condition)}`).join(' ');
}
