// One life of the server: the real engine, with all that it can reach leading into the simulation.
import { crc32 } from 'node:zlib';
import { createEngine } from '../../../server/engine/engine';
import { countIn, toRanges } from '../../../server/model/ranges';
import { clockFrom } from '../../../server/system/clock';
import { homeAt } from '../../../server/system/paths';

const home = homeAt('/simulated/home');
const isMergeable = ({ partial, files, skipped }) =>
  files.some(Boolean) && (partial || files.filter(Boolean).length + countIn(skipped) === files.length);
const mapValues = (object, change) =>
  Object.fromEntries(Object.entries(object).map(([name, value]) => [name, change(value, name)]));

export class SimulatedProcess {
  isDead = false;
  asleepUntil = 0;
  sleptMs = 0;
  onDeath = [];

  constructor(world) {
    this.world = world;
    const { time } = world;
    const clock = clockFrom(
      () => time.now - world.clockBehindMs,
      () => time.now - this.sleptMs,
    );
    this.engine = createEngine({
      home,
      clock: { ...clock, after: (ms, act) => this.after(ms, act) },
      openDatabase: () => this.database(),
      readConfig: () => [world.config],
      reach: () => this.remote(),
      disk: this.disk(),
      receivers: world.receivers?.(this),
    });
  }

  get isAsleep() {
    return this.world.time.now < this.asleepUntil;
  }

  sleep(ms) {
    this.asleepUntil = this.world.time.now + ms;
    this.world.time.after(ms, () => (this.sleptMs += ms));
  }

  /** Nothing reaches a process that is dead, and nothing a machine until it wakes. */
  after(ms, act) {
    const { time } = this.world;
    const due = () => {
      if (this.isAsleep) cancel = time.after(this.asleepUntil - time.now, due);
      else if (!this.isDead) act();
    };
    let cancel = time.after(ms, due);
    return () => cancel();
  }

  /** A request travels, takes effect, and is answered. Each part may be slow, or fail. */
  call(name, effect, about) {
    const { time, dice, faults } = this.world;
    return new Promise((resolve, reject) => {
      if (this.isDead) return;
      const fault = faults.forCall(name, about) ?? {};
      time.after(dice.between(1, 40) + (fault.beforeMs ?? 0), () => {
        // What runs in a shell ends with the server, but for the scheduler's commands, which have their own time limit.
        if (this.isDead && name !== 'submit') return;
        let answer = () => reject(new Error(`${name} failed, as planned.`));
        try {
          const value = fault.fails === 'before' ? undefined : effect();
          if (!fault.fails) answer = () => resolve(value);
        } catch (error) {
          answer = () => reject(error);
        }
        this.after(dice.between(1, 40) + (fault.afterMs ?? 0), answer);
      });
    });
  }

  overTheLink(calls, about) {
    return mapValues(
      calls,
      (effect, name) =>
        (...args) =>
          this.call(name, () => effect(...args), about),
    );
  }

  database() {
    const { database, faults } = this.world;
    const alive =
      (name) =>
      (...args) => {
        if (this.isDead) throw new Error('The process is dead, as planned.');
        return database[name](...args);
      };
    const transaction = (work) => {
      if (database.isInTransaction) return work();
      const fault = this.isDead ? null : faults.forTransaction();
      if (fault === 'crash before') this.world.crash();
      const result = alive('transaction')(() => {
        const done = work();
        if (fault === 'full disk') throw new Error('database or disk is full, as planned.');
        return done;
      });
      if (fault === 'crash after') this.world.crash();
      return result;
    };
    return { run: alive('run'), all: alive('all'), migrate() {}, transaction };
  }

  scheduler() {
    const { site, scheduler } = this.world;
    const calls = this.overTheLink(scheduler.calls);
    return {
      ...calls,
      listsHistory: site.listsHistory,
      listsEndings: site.listsHistory,
      listsEndedForMs: site.listsEndedMs,
      version: 'simulated',
      peakCountsCache: false,
      singleIsPlain: site.singleIsPlain ?? false,
      gapLiftsThrottle: site.gapLiftsThrottle,
      arrayLimit: site.arrayLimit ?? 1000,
      setThrottle: site.hasNoThrottle ? null : calls.setThrottle,
      requeue: site.canRequeue ? calls.requeue : undefined,
      requeueCommand: site.canRequeue ? () => 'requeue' : undefined,
      scriptParts: () => ({ header: [], resources: [], prelude: [], jobId: '', task: '', node: '', output: '%.out' }),
      relay: { submit: () => '', setThrottle: site.hasNoThrottle ? null : '' },
      readNotice: (output) => (output ? JSON.parse(output) : null),
    };
  }

  remote() {
    const { world } = this;
    const findNode = () => this.call('findNode', () => ({ code: 0, stdout: '/bin/node\nv24.0.0\n' }));
    const host = { connection: world.connection, problem: null, transport: null, allowRetry() {}, close() {} };
    return {
      host: { ...host, now: () => world.time.now, run: findNode },
      here: host,
      openScheduler: () => this.call('open', () => ({ scheduler: this.scheduler(), label: 'Simulated' })),
      workFolder: () => this.call('workFolder', () => world.workFolder),
      runFolder: (path) => {
        const folder = world.folderAt(path);
        return { ...this.overTheLink(folder.calls, folder), keepOnly() {} };
      },
      // Simulated jobs give no figures.
      growingFiles: () => ({ sizes: async () => new Map() }),
      relayFolder: (path) => {
        const whole = world.folderAt(path);
        const calls = this.overTheLink(
          mapValues(
            whole.relay.calls,
            (_, name) =>
              (...args) =>
                whole.relay.calls[name](...args),
          ),
          whole,
        );
        return { ...calls, takeTurn: (...args) => calls.takeTurn(...args, world.time.now) };
      },
      fetch: async (files) => {
        const folder = world.folders.get(files[0]?.folder);
        const readings = await this.call(
          'fetch',
          () => files.map((file) => world.faults.forFile() ?? folder.read(file)),
          folder,
        );
        const problems = new Map();
        for (const [i, { content, problem }] of readings.entries()) {
          if (problem) problems.set(files[i], problem);
          else world.disk.set(files[i].local, content);
        }
        return problems;
      },
    };
  }

  /** A chunk's file holds the serial number of the execution that wrote it, and a result the list of those. */
  disk() {
    const { disk } = this.world;
    const contentOf = (path) => ({ bytes: 8, checksum: crc32(JSON.stringify(disk.get(path))), changedAt: 0 });
    const draftOf = ({ files, folder, output }) => {
      const path = `${folder}/.draft`;
      disk.set(
        path,
        files.map((file) => disk.get(file)),
      );
      const chunks = toRanges(files.flatMap((file, i) => (file ? i + 1 : [])));
      const names = { name: output.name, output: output.name, stem: output.file, extension: '' };
      return {
        ...names,
        path,
        isFolder: false,
        files: [{ name: '', chunks, ...contentOf(path) }],
        shape: null,
        notes: [],
        warnings: [],
      };
    };
    return {
      freeBytes: () => Infinity,
      sizeOf: (path) => (disk.has(path) ? 8 : undefined),
      changedAt: () => 0,
      contentOf: async (path) => contentOf(path),
      realPath: (path) => path,
      merge: (job) => this.call('merge', () => ({ drafts: isMergeable(job) ? [draftOf(job)] : [], gaps: [] })),
      moveOver: async (from, to) => void (this.isDead || disk.set(to, disk.get(from))),
      erase: async (path) => void (this.isDead || disk.delete(path)),
    };
  }
}
