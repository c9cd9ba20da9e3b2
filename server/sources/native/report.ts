import { readEpoch, readMetricLine } from '../../formats/metric-lines';
import { type MetricValue, toMetricValue } from '../../model/analysis/metrics';
import type { Report } from '../../model/attempt/attempt';
import { sum } from '../../model/lists';
import { round } from '../../model/analysis/statistics';

const maxPhases = 50;

/** The seconds of a `cpu` line, which always have three decimals, behind whatever sign the locale has for that. */
const readCpu = (words: readonly string[]) => sum(words.map((word) => Number(word.replace(/\D/g, '')))) / 1000;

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
  paused: false,
  endedInProfile: false,
  neverBegan: false,
  setupFailure: null,
  marked: false,
  metrics: {},
  mentionsMemory: false,
  peakBytes: null,
  cpuSeconds: null,
  phases: {},
  lastPhase: null,
  outputs: [],
  missingOutputs: [],
});

/** Reads the lines that wrapper.sh appends to a status file, as they come. */
export class ReportParser {
  private entry = blank();
  private lines = 0;
  private phaseStart = 0;
  private hasBegun = false;
  private readonly phases = new Map<string, number>();
  /** What the program itself wrote to $CHUNK_METRICS. */
  private readonly ownPhases = new Map<string, number>();
  private readonly metrics = new Map<string, MetricValue>();

  add(lines: readonly string[]): this {
    for (const line of lines) this.addLine(line);
    this.lines += lines.length;
    return this;
  }

  get report(): Report {
    const { entry, ownPhases } = this;
    const phases = new Map(this.phases);
    // Phases that a program tells of lie within the time that has no other name.
    if (ownPhases.size > 0)
      phases.set('run', round(Math.max(0, (phases.get('run') ?? 0) - sum([...ownPhases.values()]))));
    for (const [name, seconds] of [...ownPhases].slice(0, maxPhases)) phases.set(name, round(seconds));
    // The moment between the end of setup and a `phase` on the command's first line is no phase.
    const named = [...phases.keys(), entry.lastPhase].some((name) => name !== 'setup' && name !== 'run');
    if (named && (phases.get('run') ?? 0) < 0.05) phases.delete('run');
    return Object.assign(blank(), entry, {
      lines: this.lines,
      phases: Object.fromEntries(phases),
      metrics: Object.fromEntries([...this.metrics].slice(0, maxPhases)),
      outputs: [...entry.outputs],
      missingOutputs: [...entry.missingOutputs],
    });
  }

  private addLine(line: string): void {
    const { entry } = this;
    const [word, first = '', ...rest] = line.split(' ');
    const text = () => [first, ...rest].join(' ');
    if (word === 'claim') entry.jobId = first;
    else if (word === 'revoked') entry.revoked = entry.jobId === null;
    else if (word === 'start') this.start(readEpoch(first), rest[0] || null);
    else if (word === 'phase' && entry.exitCode === null) this.beginPhase(readEpoch(first), rest.join(' '));
    else if (word === 'peak') entry.peakBytes = Math.max(entry.peakBytes ?? 0, Number(first) * 1024 || 0) || null;
    // A signal to the whole job ends a shell before its children, whose time it then never learns.
    else if (word === 'cpu' && !entry.signal && !entry.warned)
      entry.cpuSeconds = (entry.cpuSeconds ?? 0) + readCpu([first, ...rest]);
    else if (word === 'signal') entry.signal = first;
    else if (word === 'warned') entry.warned = true;
    else if (word === 'paused') entry.paused = true;
    else if (word === 'unloaded') entry.endedInProfile = true;
    else if (word === 'spared') entry.wasSpared = true;
    else if (word === 'stopped') entry.stopped = true;
    else if (word === 'outlived') entry.outlived = true;
    else if (word === 'setup-failed' || word === 'setupOnce-failed') {
      const failure = { exitCode: Number(first), line: Number(rest[0]), text: rest.slice(1).join(' ').trim() };
      entry.setupFailure ??= word === 'setup-failed' ? failure : { ...failure, isOnce: true };
    } else if (word === 'marked') Object.assign(entry, { marked: true, outputs: [], missingOutputs: [] });
    else if (word === 'unkept') entry.missingOutputs.push(`${text()} that could be moved to its "keep" path`);
    else if (word === 'remark') entry.remarks = [...(entry.remarks ?? []), text()];
    else if (word === 'told') this.addOwnFigure(text());
    else if (word === 'oom') Object.assign(entry, { oomKilled: true }, first === 'perhaps' && { isOomInDoubt: true });
    else if (word === 'mentions-memory') entry.mentionsMemory = true;
    else if (word === 'output') {
      entry.outputs.push({ name: rest.slice(1).join(' '), bytes: Number(first), checksum: Number(rest[0]) });
    } else if (word === 'missing') entry.missingOutputs.push(text());
    else if (word === 'end') {
      entry.endedAt = readEpoch(first);
      entry.exitCode = Number(rest[0]);
      entry.neverBegan = !this.hasBegun;
      this.endPhase(entry.endedAt);
    }
  }

  private start(startedAt: number | null, node: string | null): void {
    const { jobId, entries } = this.entry;
    this.entry = Object.assign(blank(), { jobId, entries: entries + 1, lastPhase: 'setup', startedAt, node });
    this.hasBegun = false;
    this.phases.clear();
    this.ownPhases.clear();
    this.metrics.clear();
    this.phaseStart = startedAt ?? 0;
  }

  private beginPhase(at: number | null, typed: string): void {
    this.endPhase(at);
    this.hasBegun ||= typed === 'run';
    const name = typed.trim().slice(0, 60);
    // `queue` is ours to measure. A loop that names a phase per step must not make thousands.
    const fits = this.phases.has(name) || this.phases.size < maxPhases;
    this.entry.lastPhase = name === '' || name === 'queue' || !fits ? 'run' : name;
  }

  private endPhase(at: number | null): void {
    const name = this.entry.lastPhase;
    if (at === null || name === null) return;
    this.phases.set(name, round((this.phases.get(name) ?? 0) + Math.max(0, at - this.phaseStart) / 1000));
    this.phaseStart = at;
  }

  private addOwnFigure(line: string): void {
    const told = readMetricLine(line);
    if (!told) return;
    const { kind, name, value } = told;
    if (kind === 'metric') this.metrics.set(name, toMetricValue(value));
    else if (name !== 'queue') this.ownPhases.set(name, (this.ownPhases.get(name) ?? 0) + value);
  }
}

export const parseReport = (lines: readonly string[]) => new ReportParser().add(lines).report;
