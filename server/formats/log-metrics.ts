/** The run file's `metrics`: timings and figures that are read from a chunk's log. */
import { type Context, createContext, Script } from 'node:vm';
import type { Report } from '../model/attempt/attempt';
import { toMetricValue } from '../model/analysis/metrics';
import { sum } from '../model/lists';
import { stripEscapes } from '../model/terminal-codes';
import { keysIn } from '../model/run/keys';
import type { LogMetrics } from '../model/run/run';
import { round } from '../model/analysis/statistics';
import { e3smFigures, parseE3smIo } from './e3sm-io';
import { readNumber } from './metric-lines';
import type { Field } from './yaml-field';

const example = "metrics: {phases: {load: 'loaded in (\\S+) s'}, values: {loss: 'loss=(\\S+)'}}";

function readPatterns(field: Field | undefined): [string, string][] {
  return (field?.entries(example) ?? []).map(([name, value]) => {
    const pattern = value.text(example);
    let groups = 0;
    try {
      groups = (new RegExp(`${pattern}|`).exec('')?.length ?? 1) - 1;
    } catch {
      value.fail(`this is no regular expression. Example: ${example}`);
    }
    if (groups === 0) value.fail(`put brackets around the number. Example: ${example}`);
    return [name, pattern];
  });
}

export function readMetrics(field: Field | undefined): LogMetrics | null {
  if (!field?.isMap) return field?.oneOf(['e3sm-io']) ? 'e3sm-io' : null;
  const { phases, values } = field.keys(keysIn('metrics'), example);
  return { phases: readPatterns(phases), values: readPatterns(values) };
}

export const valuePatternsOf = (metrics: LogMetrics | null) => (metrics && metrics !== 'e3sm-io' ? metrics.values : []);

const asShown = (log: string) => stripEscapes(log).replaceAll('\r\n', '\n');

// A pattern that backtracks without end must not stop the server, and only a script can be given a time limit.
const matching = new Script(`Array.from(log.matchAll(new RegExp(pattern, 'dgm')), (match) =>
  match.indices[1]?.[1] > from ? match[1] : '').filter(Boolean)`);
const patternMs = 500;
let context: Context | undefined;

/** What a pattern's first group finds in some lines of a log, or null if it takes too long. A match may begin `before` them. */
export function matchesOf(pattern: string, lines: string, before = ''): string[] | null {
  const lead = asShown(before);
  context = Object.assign(context ?? createContext(), { log: lead + asShown(lines), from: lead.length, pattern });
  const began = process.cpuUsage();
  // On a busy machine the time may pass while the pattern hardly runs.
  for (
    let timeout = patternMs;
    process.cpuUsage(began).user < 800 * patternMs && timeout < 20 * patternMs;
    timeout *= 2
  ) {
    try {
      return [...(matching.runInContext(context, { timeout }) as string[])];
    } catch {
      continue;
    }
  }
  return null;
}

/** `\S+` also takes what follows a number in a sentence, or in a progress bar's `[acc=0.9, loss=0.1]`. */
export const numberIn = (match: string) => readNumber(match.trim().replace(/[.,;)\]}]{1,4}$/, ''));

/** A program that was stopped may have written half a number. */
const wholeLinesOf = (log: string, { signal, warned, exitCode }: Report) =>
  signal || warned || (exitCode ?? 0) > 128
    ? log.slice(0, Math.max(log.lastIndexOf('\n'), log.lastIndexOf('\r')) + 1)
    : log;

/** A phase is the sum of its matches, and is taken out of `run`. A value is its last match. */
export function withLogMetrics(report: Report, metrics: LogMetrics, log: string): Report {
  if (metrics === 'e3sm-io') {
    const found = e3smFigures(parseE3smIo(asShown(log)));
    return {
      ...report,
      phases: { ...report.phases, ...found.phases },
      metrics: { ...report.metrics, ...found.metrics },
    };
  }
  const matched = <Value>(patterns: [string, string][], combine: (numbers: number[]) => Value) =>
    patterns
      .map(
        ([name, pattern]) =>
          [
            name,
            (matchesOf(pattern, wholeLinesOf(log, report)) ?? []).flatMap((match) => numberIn(match) ?? []),
          ] as const,
      )
      .flatMap(([name, numbers]) => (numbers.length > 0 ? [[name, combine(numbers)] as const] : []));
  const phases = matched(metrics.phases, (numbers) => round(sum(numbers.filter(Number.isFinite))));
  const values = matched(metrics.values, (numbers) => toMetricValue(numbers.at(-1) as number));
  const rest: Report['phases'] =
    report.phases.run === undefined
      ? {}
      : { run: round(Math.max(0, report.phases.run - sum(phases.map(([, seconds]) => seconds)))) };
  return {
    ...report,
    phases: { ...report.phases, ...rest, ...Object.fromEntries(phases) },
    metrics: { ...report.metrics, ...Object.fromEntries(values) },
  };
}
