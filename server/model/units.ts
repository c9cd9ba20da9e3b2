import { badInput } from './errors';

export const mebibyte = 1024 ** 2;

const secondsIn: Record<string, number> = { ms: 0.001, s: 1, m: 60, h: 3600, d: 86_400 };
const durationPart = /(\d+(?:\.\d+)?)\s*(ms|s(?:ec(?:ond)?s?)?|m(?:in(?:ute)?s?)?|h(?:(?:ou)?rs?)?|d(?:ays?)?)\s*/g;

/** Seconds. */
export function parseDuration(text: string): number {
  const typed = text.trim().toLowerCase();
  const example = 'Example: 90s, 30m, 1h30m, 2d or 12:00:00';
  if (/^[\d.]+(:\d+)?$/.test(typed)) {
    throw badInput(`"${text}" means different times on different schedulers, so give it a unit. ${example}`);
  }
  const clock = /^(?:(\d+)-)?(\d+):([0-5]\d):([0-5]\d)$/.exec(typed);
  let seconds = 0;
  if (clock) {
    seconds = ((Number(clock[1] ?? 0) * 24 + Number(clock[2])) * 60 + Number(clock[3])) * 60 + Number(clock[4]);
  } else if (typed.length < 60 && typed.replace(durationPart, '') === '') {
    for (const [, amount, unit = ''] of typed.matchAll(durationPart)) {
      seconds += Number(amount) * (secondsIn[unit] ?? secondsIn[unit.charAt(0)] ?? 0);
    }
  }
  if (seconds <= 0) throw badInput(`"${text.slice(0, 60)}" is not a duration above zero. ${example}`);
  if (seconds > 1000 * 86_400) throw badInput(`"${text}" is over the limit of 1000 days. ${example}`);
  return seconds;
}

/** Bytes. Every unit is a power of 1024. */
export function parseSize(text: string): number {
  const example = 'Example: 500M, 1.5G or 4 GB';
  if (/^\s*[\d.]+\s*$/.test(text)) {
    throw badInput(`"${text}" means different sizes on different schedulers, so give it a unit. ${example}`);
  }
  const match = /^(\d+(?:\.\d+)?)\s*([kmgt])(?:i?b|i)?$/.exec(text.trim().toLowerCase());
  const bytes = match ? Math.ceil(Number(match[1]) * 1024 ** ('kmgt'.indexOf(match[2] ?? '') + 1)) : 0;
  if (bytes <= 0) throw badInput(`"${text.slice(0, 60)}" is not a size above zero. ${example}`);
  if (bytes > 1024 ** 5) throw badInput(`"${text.slice(0, 60)}" is over the limit of 1024 TB. ${example}`);
  return bytes;
}

/** `4 GB`, `1.5 GB`, `312 MB` */
export function formatSize(bytes: number): string {
  const power = Math.min(4, Math.max(0, Math.floor(Math.log2(Math.max(1, bytes)) / 10)));
  const amount = bytes / 1024 ** power;
  return `${Number(amount.toFixed(amount < 10 ? 1 : 0))} ${['B', 'kB', 'MB', 'GB', 'TB'][power]}`;
}

/** The two largest units: `0.4 s`, `4 min 10 s`, `2 h 5 min`. */
export function formatDuration(seconds: number): string {
  if (seconds < 10) return `${Number(seconds.toFixed(seconds < 1 ? 2 : 1))} s`;
  const whole = Math.round(seconds);
  const pair = (large: number, largeUnit: string, small: number, smallUnit: string) =>
    `${Math.floor(large)} ${largeUnit}${small >= 1 ? ` ${Math.floor(small)} ${smallUnit}` : ''}`;
  if (whole < 60) return `${whole} s`;
  if (whole < 3600) return pair(whole / 60, 'min', whole % 60, 's');
  if (whole < 86_400) return pair(whole / 3600, 'h', (whole % 3600) / 60, 'min');
  return pair(whole / 86_400, 'd', (whole % 86_400) / 3600, 'h');
}

export function plural(count: number, noun: string): string {
  return `${count.toLocaleString('en')} ${count === 1 ? noun : `${noun.replace(/(?<![aeiou])y$/, 'ie')}s`}`;
}

export const iso = (time: number | null) => (time === null ? null : new Date(time).toISOString());

/** As a run file or a flag takes it. */
export const typedSize = (bytes: number) =>
  bytes % 1024 ** 3 === 0 ? `${bytes / 1024 ** 3}G` : `${Math.ceil(bytes / mebibyte)}M`;

/** Rounded up to a minute. */
export const typedDuration = (seconds: number) =>
  seconds % 3600 === 0 ? `${seconds / 3600}h` : `${Math.ceil(seconds / 60)}m`;

export const exactDuration = (seconds: number) => (seconds % 60 === 0 ? typedDuration(seconds) : `${seconds}s`);
