/** The run file's `metrics`: timings and figures that are read from a chunk's log. */
import { runInNewContext } from 'node:vm';
import type { Report } from '../model/attempt/attempt';
import { sum } from '../model/lists';
import { stripEscapes } from '../model/attempt/log-signs';
import type { LogMetrics } from '../model/run/run';
import { round } from '../model/analysis/statistics';
import { e3smFigures, parseE3smIo } from './e3sm-io';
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
  const { phases, values } = field.keys(['phases', 'values'], example);
  return { phases: readPatterns(phases), values: readPatterns(values) };
}

/** A pattern that backtracks without end must not stop the server. */
function numbersIn(log: string, pattern: string): number[] {
  try {
    const texts = runInNewContext(
      "Array.from(log.matchAll(new RegExp(pattern, 'gm')), (match) => match[1])",
      { log, pattern },
      { timeout: 500 },
    ) as (string | undefined)[];
    return Array.from(texts, (text) => Number(text?.trim() || Number.NaN)).filter(Number.isFinite);
  } catch {
    return [];
  }
}

/** A phase is the sum of its matches, and is taken out of `run`. A value is its last match. */
export function withLogMetrics(report: Report, metrics: LogMetrics, rawLog: string): Report {
  const log = stripEscapes(rawLog).replaceAll('\r\n', '\n');
  if (metrics === 'e3sm-io') {
    const found = e3smFigures(parseE3smIo(log));
    return {
      ...report,
      phases: { ...report.phases, ...found.phases },
      metrics: { ...report.metrics, ...found.metrics },
    };
  }
  const matched = (patterns: [string, string][], combine: (numbers: number[]) => number) =>
    patterns
      .map(([name, pattern]) => [name, numbersIn(log, pattern)] as const)
      .flatMap(([name, numbers]) => (numbers.length > 0 ? [[name, combine(numbers)] as const] : []));
  const phases = matched(metrics.phases, (numbers) => round(sum(numbers)));
  const rest: Report['phases'] =
    report.phases.run === undefined
      ? {}
      : { run: round(Math.max(0, report.phases.run - sum(phases.map(([, seconds]) => seconds)))) };
  return {
    ...report,
    phases: { ...report.phases, ...rest, ...Object.fromEntries(phases) },
    metrics: { ...report.metrics, ...Object.fromEntries(matched(metrics.values, (numbers) => numbers.at(-1) ?? 0)) },
  };
}
