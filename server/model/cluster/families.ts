/** Tells from their names, and from when they were submitted, which separate jobs are one piece of work. */
import { groupBy, product, sum } from '../lists';
import { fieldsOf, isNumber, proposePattern, withoutNumbers } from './family-pattern';

interface Submitted {
  name: string;
  submittedAt: number | null;
}

interface Family<Job> {
  /** As `adopt --jobs` takes it: `reg_{region}_{year}`, or the one name that all have. */
  pattern: string;
  jobs: Job[];
}

const fewest = 3;
/** Where names differ in just one word, they may be the stages of a pipeline, so it takes more of them to be a family. */
const fewestInList = 6;
/** The longest pause within one loop of submissions. */
const loopPauseMs = 30_000;
/** How much of a grid the names must fill. */
const leastFill = 0.6;

/** Jobs get these when the user gives no name, so they have nothing else in common. */
const defaultNames = new Set(['wrap', 'sbatch', 'bash', 'sh', 'interactive', 'STDIN', 'QLOGIN', 'QRLOGIN', 'NONAME']);
export const isDefaultName = (name: string) => defaultNames.has(name);
/** Snakemake numbers the jobs of all its rules in one sequence, so the number would make a useless axis. */
const snakemake = { name: /^snakejob\.\w+\.\d+\.sh$/, pattern: 'snakejob.{rule}.*.sh' };

/** Jobs whose names differ at most in their numbers. */
interface Series<Job> {
  jobs: Job[];
  /** Of one of the names, without its numbers. */
  fields: string[];
}

/** Splits things into those that were submitted without a pause. What has no time is left out. */
function inLoops<Thing>(things: readonly Thing[], jobsOf: (thing: Thing) => readonly Submitted[]): Thing[][] {
  const spans = things.map((thing) => ({
    thing,
    from: jobsOf(thing).reduce((first, job) => Math.min(first, job.submittedAt ?? first), Infinity),
    to: jobsOf(thing).reduce((last, job) => Math.max(last, job.submittedAt ?? last), -Infinity),
  }));
  const loops: Thing[][] = [];
  let end = -Infinity;
  for (const { thing, from, to } of spans.filter(({ from }) => from < Infinity).sort((a, b) => a.from - b.from)) {
    if (from > end + loopPauseMs) loops.push([]);
    loops.at(-1)?.push(thing);
    end = Math.max(end, to);
  }
  return loops;
}

/** How many values each field takes, for the fields whose words differ. */
function wordCounts(series: readonly Series<unknown>[]): number[] {
  const counts = series[0]?.fields.map((_, i) => new Set(series.map(({ fields }) => fields[i])).size) ?? [];
  return counts.filter((count) => count > 1);
}

/** Whether most words come with most numbers, as from nested loops, and with at least this many numbers. */
function fillsGrid(series: readonly Series<Submitted>[], fewestNumbers: number): boolean {
  const numbers = series.map(({ jobs }) => new Set(jobs.map(({ name }) => name.match(/\d+/g)?.join())));
  const names = sum(numbers.map(({ size }) => size));
  const { size } = new Set(numbers.flatMap((set) => [...set]));
  const sides = [size, ...wordCounts(series)].filter((count) => count > 1);
  return sides.length > 1 && size >= fewestNumbers && names > Math.max(fewest, leastFill * product(sides));
}

/** Of series that are built alike and share a word, those that a loop over words has made. */
function loopsOverWords<Job extends Submitted>(alike: Series<Job>[]): Series<Job>[][] {
  if (alike.length < 2) return [];
  if (fillsGrid(alike, fewest)) return [alike];
  const isList = (loop: Series<Job>[]) => loop.length >= fewestInList && wordCounts(loop).length === 1;
  return inLoops(alike, ({ jobs }) => jobs).filter((loop) => loop.length > 1 && (isList(loop) || fillsGrid(loop, 1)));
}

/** The separators, and which fields are numbers. */
const shapeOf = ({ fields }: Series<unknown>) =>
  fields.map((field, i) => (i % 2 === 1 || isNumber(field) ? field : 'w')).join('');

const firstWord = (fields: readonly string[]) => fields[0];
/** An ending such as `.sh` does not count. */
const lastWord = (fields: readonly string[]) => (fields.at(-2) === '.' ? undefined : fields.at(-1));

function groupsOf<Job extends Submitted>(jobs: readonly Job[]): Job[][] {
  const all = [...groupBy(jobs, ({ name }) => withoutNumbers(name))];
  const left = new Set(all.map(([name, alike]) => ({ jobs: alike, fields: fieldsOf(name) })));
  const groups: Job[][] = [];
  for (const sharedWord of [firstWord, lastWord]) {
    const candidates = [...left].filter(({ fields }) => fields.length > 1 && /\p{L}/u.test(sharedWord(fields) ?? ''));
    const alike = groupBy(candidates, (series) => `${sharedWord(series.fields)} ${shapeOf(series)}`);
    for (const loop of [...alike.values()].flatMap(loopsOverWords)) {
      groups.push(loop.flatMap((series) => series.jobs));
      for (const series of loop) left.delete(series);
    }
  }
  for (const series of left) {
    if (series.jobs.length < fewest) continue;
    const byName = groupBy(series.jobs, ({ name }) => name);
    if (byName.size >= fewest && /\p{L}/u.test(series.fields.join(''))) groups.push(series.jobs);
    else for (const namesakes of byName.values()) groups.push(namesakes);
  }
  return groups;
}

/** No job is in two families, and no two families have the same pattern. */
export function familiesOf<Job extends Submitted>(jobs: readonly Job[]): Family<Job>[] {
  // A pattern could not say these signs, since it gives them a meaning.
  const kinds = groupBy(
    jobs.filter(({ name }) => !/[{}*?]/.test(name)),
    ({ name }) => (snakemake.name.test(name) ? 'snakemake' : defaultNames.has(name) ? 'unnamed' : 'named'),
  );
  const unnamed = [...groupBy(kinds.get('unnamed') ?? [], ({ name }) => name).values()].flatMap(
    (namesakes) => inLoops(namesakes, (job) => [job]).findLast(({ length }) => length >= fewest) ?? [],
  );
  const found = [...groupsOf(kinds.get('named') ?? []), ...groupBy(unnamed, ({ name }) => name).values()]
    .filter(({ length }) => length >= fewest)
    .map((group) => ({ pattern: proposePattern(group.map(({ name }) => name)), jobs: group }));
  const rules = kinds.get('snakemake') ?? [];
  if (rules.length >= fewest) found.push({ pattern: snakemake.pattern, jobs: rules });
  return [...groupBy(found, ({ pattern }) => pattern)].map(([pattern, same]) => ({
    pattern,
    jobs: same.flatMap((family) => family.jobs),
  }));
}
