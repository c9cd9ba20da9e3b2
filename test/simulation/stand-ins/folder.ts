// A run's folder in memory. Jobs write to it as wrapper.sh does, and the login node may see that late.
import { FolderGone } from '../../../server/model/errors';
import { numbersIn } from '../../../server/model/ranges';
import { wholeFolderOf } from '../../../server/model/steps/folders';
import { parseReport } from '../../../server/sources/native/report';
import { FolderIsAhead } from '../../../server/sources/native/run-folder';
import { SimulatedRelayFolder } from './relay-folder';

const nameOf = ({ chunk, array }) => `${chunk}.${array}`;
const copy = (value) => JSON.parse(JSON.stringify(value));

export class SimulatedFolder {
  ownCondition = 'there';
  /** As `stored`, but it outlasts a purge. */
  published = null;

  constructor(world, path) {
    this.world = world;
    this.path = path;
    this.purge();
  }

  /** The folder that all steps share. */
  get whole() {
    return this.world.folderAt(wholeFolderOf(this.path));
  }

  /** `there`, `unreadable`, or `moved` away for a moment. */
  get condition() {
    return this.whole.ownCondition;
  }

  set condition(condition) {
    this.whole.ownCondition = condition;
  }

  purge() {
    this.stored = null;
    this.storedRuns = null;
    this.keeper = null;
    this.holds = null;
    this.relay = new SimulatedRelayFolder(this.world, this);
    this.versions = new Set();
    this.arrays = new Map();
    /** By array: what its chunks are told of their values and inputs. */
    this.given = new Map();
    /** By attempt: its lines, each with the time from which the login node sees it. */
    this.status = new Map();
    this.logs = new Map();
    this.notices = new Map();
    this.outputs = new Map();
    /** By attempt: what its job does when it sees that it is asked to stop it. */
    this.stoppers = new Map();
  }

  // What a job does.

  /** Gives whether this job may run the attempt. */
  claim(attempt, jobId) {
    const lines = this.status.get(nameOf(attempt))?.map(({ text }) => text);
    if (!lines) this.append(attempt, [`claim ${jobId}`]);
    const isOver = lines?.some((line) => ['revoked', 'succeeded', 'marked'].includes(line));
    const standsAlone =
      this.arrays.get(attempt.array).array.grouped &&
      (/^end \S+ 1$/.test(lines?.at(-1)) || lines?.includes('outlived'));
    return !lines || (lines.includes(`claim ${jobId}`) && !isOver && !standsAlone);
  }

  append(attempt, texts, lateMs = this.world.faults.lateness()) {
    const lines = this.status.get(nameOf(attempt)) ?? [];
    const visibleAt = Math.max(this.world.time.now + lateMs, lines.at(-1)?.visibleAt ?? 0);
    this.status.set(nameOf(attempt), [...lines, ...texts.map((text) => ({ text, visibleAt }))]);
  }

  // What the login node does.

  enter() {
    if (this.condition === 'unreadable') throw new Error(`The run's folder cannot be opened: ${this.path}`);
    if (this.condition === 'moved' || !(this.stored ?? this.storedRuns))
      throw new FolderGone(`The run's folder is gone: ${this.path}`);
  }

  enterAsKeeper(run) {
    this.enter();
    if ((this.whole.keeper ?? run.origin.keeper) !== run.origin.keeper)
      throw new Error('Another chunkwatch has adopted this run.');
  }

  /** Writing to a file also makes the login node see all of it. */
  appendHere(attempt, texts) {
    const lines = [...(this.status.get(nameOf(attempt)) ?? []).map(({ text }) => text), ...texts];
    this.status.set(
      nameOf(attempt),
      lines.map((text) => ({ text, visibleAt: 0 })),
    );
  }

  /** A file's content, or else what is wrong with it. */
  read({ remote, checksum }) {
    this.enter();
    const output = this.outputs.get(remote.split('/').at(-2));
    if (!output || output.visibleAt > this.world.time.now) return { problem: { isCertain: true, what: 'is gone' } };
    if (output.checksum === checksum) return { content: output.checksum };
    return { problem: { isCertain: true, what: 'has changed since the job wrote it' } };
  }

  /** The `RunFolder` of the engine, but for its delays and failures. */
  calls = {
    publish: (runs) => {
      if (this.condition !== 'there') throw new Error(`${this.path} cannot be written.`);
      const folders = runs.map(({ folder, id, createdAt, version, spec, origin }) => {
        const own = this.world.folderAt(folder);
        own.stored = copy({ id, createdAt, version, spec, origin });
        own.published = own.stored;
        own.versions.add(version);
        return own;
      });
      this.storedRuns = folders.map(({ stored }) => stored);
    },
    exists: () => this.condition === 'there',
    isWhole: ({ version }) => this.condition === 'there' && this.versions.has(version),
    readRuns: () => {
      this.enter();
      return copy(this.storedRuns);
    },
    readArrays: (after) => {
      this.enter();
      const arrays = [...this.arrays.values()].filter(({ array }) => array.number > after);
      return { version: this.stored.version, hasRelay: this.whole.relay.turns.length > 0, arrays: copy(arrays) };
    },
    takeOver: (run) => {
      this.enter();
      this.whole.keeper = run.origin.keeper;
    },
    stage: (run, { array, attempts, replaced, inputs, mayReplace }) => {
      this.enterAsKeeper(run);
      if (!this.versions.has(run.version)) throw new FolderGone(`The run's scripts are gone from ${this.path}`);
      if (this.arrays.has(array.number) && !mayReplace) throw new FolderIsAhead(`It has an array ${array.number}.`);
      this.world.ledger.require(!this.arrays.get(array.number)?.draft, 'No two arrays have one number', array.name);
      for (const attempt of replaced) this.appendHere(attempt, ['revoked']);
      const tasks = attempts.map(({ chunk, number, task, inputs }) => ({ chunk, number, task, inputs }));
      this.arrays.set(array.number, { array: copy(array), attempts: tasks, stagedAt: this.world.time.now });
      const earlier = this.world.ledger.lineage.linked(this, 'earlier');
      this.given.set(array.number, {
        axes: run.spec.axes,
        groups: inputs?.groups,
        earlierAxes: earlier.map((folder) => [folder, this.world.tracked(folder.published.id).run.spec.axes]),
      });
    },
    revoke: (attempts) => {
      this.enter();
      for (const attempt of attempts) if (!this.status.has(nameOf(attempt))) this.appendHere(attempt, ['revoked']);
    },
    askToStop: (attempts) => {
      this.enter();
      const { time, faults } = this.world;
      for (const attempt of attempts) time.after(faults.lateness(), () => this.stoppers.get(nameOf(attempt))?.());
    },
    readReports: (known, unknown) => {
      this.enter();
      const others = unknown.flatMap(({ array, chunks }) => [...numbersIn(chunks)].map((chunk) => ({ chunk, array })));
      const reports = new Map();
      for (const attempt of [...known, ...others]) {
        const lines = this.status.get(nameOf(attempt))?.filter(({ visibleAt }) => visibleAt <= this.world.time.now);
        if (lines?.length) reports.set(attempt.chunk, parseReport(lines.map(({ text }) => text)));
      }
      return reports;
    },
    readTraces: (attempts) => {
      this.enter();
      const tracesOf = (attempt) => {
        const { text = '', aliveAt = () => null } = this.logs.get(nameOf(attempt)) ?? {};
        const schedulerOutput = this.notices.get(`${attempt.array}/${attempt.task}`) ?? '';
        return { logTail: text, logBytes: text.length, schedulerOutput, aliveAt: aliveAt() };
      };
      return new Map(attempts.map((attempt) => [attempt.chunk, tracesOf(attempt)]));
    },
    markDone: (_run, attempts) => {
      this.enter();
      for (const attempt of attempts) {
        const output = this.outputs.get(nameOf(attempt));
        this.appendHere(attempt, ['marked', ...(output ? [`output 8 ${output.checksum} x`] : [])]);
      }
    },
    writeHolds: (run, holds) => {
      this.enterAsKeeper(run);
      this.holds = copy(holds);
    },
    readHolds: () => {
      this.enter();
      return copy(this.holds);
    },
    sizesOf: (paths) => paths.map(() => null),
    checkKeeper: (run) => this.enterAsKeeper(run),
    erase: (_run, _lastArray, what) => (what === 'outputs' ? this.outputs.clear() : this.purge()),
  };
}
