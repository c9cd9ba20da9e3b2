/** CF's units of time, such as `days since 1850-01-01`, in each of its calendars. */
import { sum } from '../../model/lists';

const second = 1_000_000_000n;
const day = 86_400n * second;

/** From the longest, each with its nanoseconds and the other ways in which it is spelt. */
const steps = [
  { name: 'days', length: day, spelling: /^d(?:ays?)?$/ },
  { name: 'hours', length: 3600n * second, spelling: /^h(?:ours?|rs?)?$/ },
  { name: 'minutes', length: 60n * second, spelling: /^min(?:ute)?s?$/ },
  { name: 'seconds', length: second, spelling: /^(?:s|secs?|seconds?)$/ },
  { name: 'milliseconds', length: 1_000_000n, spelling: /^(?:ms|msecs?|millisec(?:ond)?s?)$/ },
  { name: 'microseconds', length: 1000n, spelling: /^(?:us|microsec(?:ond)?s?)$/ },
  { name: 'nanoseconds', length: 1n, spelling: /^(?:ns|nanoseconds?)$/ },
];

const synonyms: Record<string, string> = {
  '': 'standard',
  gregorian: 'standard',
  '365_day': 'noleap',
  '366_day': 'all_leap',
};

export interface TimeUnits {
  /** In nanoseconds. */
  step: bigint;
  /** Null for a duration. */
  origin: { text: string; year: number; nanoseconds: bigint } | null;
  /** Origins can be compared only where this is the same. */
  calendar: string;
}

/** The Julian day number, which counts the same days in both calendars. */
function julianDay(year: number, month: number, date: number, isGregorian: boolean): number {
  const years = year + 4800 - (month < 3 ? 1 : 0);
  const days = date + Math.floor((153 * ((month + 9) % 12) + 2) / 5) + 365 * years + Math.floor(years / 4);
  return isGregorian ? days - Math.floor(years / 100) + Math.floor(years / 400) - 32_045 : days - 32_083;
}

function dayNumber(calendar: string, year: number, month: number, date: number): number | null {
  if (month < 1 || month > 12) return null;
  if (calendar === '360_day') return 360 * year + 30 * (month - 1) + date;
  if (calendar === 'noleap' || calendar === 'all_leap') {
    const months = [31, calendar === 'noleap' ? 28 : 29, 31, 30, 31, 30, 31, 31, 30, 31, 30, 31];
    return sum(months) * year + sum(months.slice(0, month - 1)) + date;
  }
  if (calendar === 'proleptic_gregorian') return julianDay(year, month, date, true);
  // The other two have no year 0, and tools differ on what comes before year 1.
  if (year < 1 || (calendar !== 'standard' && calendar !== 'julian')) return null;
  return julianDay(year, month, date, calendar === 'standard' && 10_000 * year + 100 * month + date >= 15_821_015);
}

const timestamp =
  /^(-?\d{1,6})-(\d\d?)(?:-(\d\d?))?(?:[T\s]+(\d\d?)(?::(\d\d?)(?::(\d\d?)(?:\.(\d{0,9})0*)?)?)?)?\s*(?:Z|UTC|GMT|([+-])(\d\d?)(?::?(\d\d))?)?$/i;

function originOf(text: string, calendar: string): TimeUnits['origin'] {
  const [, year, month, date = 1, hour = 0, minute = 0, seconds = 0, fraction = '', sign, ...zone] =
    timestamp.exec(text) ?? [];
  const days = year === undefined ? null : dayNumber(calendar, Number(year), Number(month), Number(date));
  if (days === null) return null;
  const ahead = (sign === '-' ? -1 : 1) * (60 * Number(zone[0] ?? 0) + Number(zone[1] ?? 0));
  const inDay = 60 * (60 * Number(hour) + Number(minute) - ahead) + Number(seconds);
  const nanoseconds = BigInt(days) * day + BigInt(inDay) * second + BigInt(fraction.padEnd(9, '0'));
  return { text, year: Number(year), nanoseconds };
}

export function calendarNamed(typed: string): string {
  const name = typed.trim().toLowerCase();
  return Object.hasOwn(synonyms, name) ? (synonyms[name] ?? name) : name;
}

/** Null for units of anything else, and for those that cannot be converted, as months mostly cannot. */
export function parseTimeUnits(units: string, typedCalendar: string): TimeUnits | null {
  const calendar = calendarNamed(typedCalendar);
  const [, word = '', since] = /^(\w+)(?:\s+since\s+(.+))?$/i.exec(units.trim()) ?? [];
  const isMonth = calendar === '360_day' && /^months?$/i.test(word);
  const step = isMonth ? 30n * day : steps.find(({ spelling }) => spelling.test(word.toLowerCase()))?.length;
  if (step === undefined) return null;
  if (since === undefined) return word.length > 2 ? { step, origin: null, calendar: 'duration' } : null;
  const origin = originOf(since, calendar);
  // The two agree from the reform of 1582 on.
  const isModern = calendar === 'proleptic_gregorian' && (origin?.year ?? 0) > 1582;
  return origin && { step, origin, calendar: isModern ? 'standard' : calendar };
}

/** The first's origin, with the longest step in which no one's whole numbers become fractions. */
export function commonTimeUnits(first: TimeUnits, all: readonly TimeUnits[]) {
  const lead = ({ origin }: TimeUnits) => (origin?.nanoseconds ?? 0n) - (first.origin?.nanoseconds ?? 0n);
  const { name = 'nanoseconds', length = 1n } =
    steps.find((step) => all.every((one) => one.step % step.length === 0n && lead(one) % step.length === 0n)) ?? {};
  return {
    text: first.origin ? `${name} since ${first.origin.text}` : name,
    /** A value becomes `value * times + plus`. */
    shiftOf: (units: TimeUnits) => ({ times: units.step / length, plus: lead(units) / length }),
  };
}

/** `1994-03-01`, with the time to the second if it is not midnight. Null for a duration, and outside the years 1 to 9999. */
export function dateOf(value: number, { step, origin, calendar }: TimeUnits): string | null {
  if (!origin) return null;
  const seconds = Math.round(Number(origin.nanoseconds / 1_000_000n) / 1000 + value * (Number(step) / 1e9));
  const days = Math.floor(seconds / 86_400);
  const hasCome = (year: number, month: number, date: number) =>
    (dayNumber(calendar, year, month, date) ?? Infinity) <= days;
  /** The last of 1 to `most` that has come. */
  const last = (most: number, holds: (number: number) => boolean) => {
    let low = 1;
    let high = most;
    while (low < high) {
      const middle = Math.ceil((low + high) / 2);
      if (holds(middle)) low = middle;
      else high = middle - 1;
    }
    return low;
  };
  const year = last(9999, (one) => hasCome(one, 1, 1));
  const month = last(12, (one) => hasCome(year, one, 1));
  // From the end, since in the month of the reform two dates have one number.
  const date = Array.from({ length: 31 }, (_, i) => i + 1).findLast(
    (one) => dayNumber(calendar, year, month, one) === days,
  );
  if (!date) return null;
  const time = new Date(1000 * (seconds - 86_400 * days)).toISOString().slice(11, 19).replace(/:00$/, '');
  const text = [year, month, date].map((part, i) => String(part).padStart(i === 0 ? 4 : 2, '0')).join('-');
  return time === '00:00' ? text : `${text} ${time}`;
}
