import type { Report } from '../../model/attempt/attempt';
import { sum } from '../../model/lists';
import { round } from '../../model/analysis/statistics';

const maxPhases = 50;
const toldLine = /^(phase|metric)\s+(\S{1,60})\s+([-+]?(?:\d+\.?\d*|\.\d+)(?:[eE][-+]?\d{1,2})?)(?:\s+(\S{1,20}))?\s*$/;

/** Some locales write a comma, and BSD's `date` leaves an N where the fraction would be. */
export function readEpoch(text: string): number | null {
  return Math.round(1000 * Number.parseFloat(text.replace(',', '.'))) || null;
}

const blank = (): Report => ({
  revoked: false,
  jobId: null,
  lines: 0,
  entries: 0,
  node: null,
  startedAt: null,
  endedAt: null,
  exitCode: null,
  signal: null,
  oomKilled: false,
  warned: false,
  marked: false,
  metrics: {},
  mentionsMemory: false,
  peakBytes: null,
  phases: {},
  lastPhase: null,
  outputs: [],
  missingOutputs: [],
});

/** Reads the lines that wrapper.sh appends to a status file. */
export function parseReport(lines: readonly string[]): Report {
  let report = blank();
  let phases = new Map<string, number>();
  const [told, metrics] = [new Map<string, number>(), new Map<string, number>()];
  let phaseStart = 0;
  const endPhase = (at: number | null) => {
    if (at === null || report.lastPhase === null) return;
    phases.set(report.lastPhase, round((phases.get(report.lastPhase) ?? 0) + Math.max(0, at - phaseStart) / 1000));
    phaseStart = at;
  };
  for (const line of lines) {
    const [word, first = '', ...rest] = line.split(' ');
    if (word === 'claim') report.jobId = first;
    else if (word === 'revoked') report.revoked = report.jobId === null;
    else if (word === 'start') {
      report = Object.assign(blank(), { jobId: report.jobId, entries: report.entries + 1, lastPhase: 'setup' });
      report.startedAt = readEpoch(first);
      report.node = rest[0] || null;
      phases = new Map();
      told.clear();
      phaseStart = report.startedAt ?? 0;
    } else if (word === 'phase' && report.exitCode === null) {
      endPhase(readEpoch(first));
      const name = rest.join(' ').trim().slice(0, 60);
      // `queue` is ours to measure. A loop that names a phase per step must not make thousands.
      const fits = phases.has(name) || phases.size < maxPhases;
      report.lastPhase = name === '' || name === 'queue' || !fits ? 'run' : name;
    } else if (word === 'peak') report.peakBytes = Number(first) * 1024 || null;
    else if (word === 'signal') report.signal = first;
    else if (word === 'warned') report.warned = true;
    else if (word === 'marked') Object.assign(report, { marked: true, outputs: [], missingOutputs: [] });
    else if (word === 'unkept')
      report.missingOutputs.push(`${[first, ...rest].join(' ')} that could be moved to its "keep" path`);
    else if (word === 'told') {
      const [, kind, name = '', amount, unit] = toldLine.exec([first, ...rest].join(' ')) ?? [];
      if (kind === 'metric') metrics.set(unit ? `${name} (${unit})` : name, Number(amount));
      else if (kind && name !== 'queue' && Number(amount) >= 0) told.set(name, (told.get(name) ?? 0) + Number(amount));
    } else if (word === 'oom') report.oomKilled = true;
    else if (word === 'mentions-memory') report.mentionsMemory = true;
    else if (word === 'output') {
      report.outputs.push({ name: rest.slice(1).join(' '), bytes: Number(first), checksum: Number(rest[0]) });
    } else if (word === 'missing') report.missingOutputs.push([first, ...rest].join(' '));
    else if (word === 'end') {
      report.endedAt = readEpoch(first);
      report.exitCode = Number(rest[0]);
      endPhase(report.endedAt);
    }
  }
  // Phases that a program tells of lie within the time that has no other name.
  if (told.size > 0) phases.set('run', round(Math.max(0, (phases.get('run') ?? 0) - sum([...told.values()]))));
  for (const [name, seconds] of [...told].slice(0, maxPhases)) phases.set(name, round(seconds));
  // The moment between the end of setup and a `phase` on the command's first line is no phase.
  const named = [...phases.keys(), report.lastPhase].some((name) => name !== 'setup' && name !== 'run');
  if (named && (phases.get('run') ?? 0) < 0.05) phases.delete('run');
  report.lines = lines.length;
  report.phases = Object.fromEntries(phases);
  report.metrics = Object.fromEntries([...metrics].slice(0, maxPhases));
  return report;
}
