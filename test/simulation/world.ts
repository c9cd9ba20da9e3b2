// The real engine and store, on a cluster, a disk and a clock that are simulated. Tests act on it as a user would.
import { localPath } from '../../server/engine/outputs/paths';
import { chunkView } from '../../server/engine/views/chunks';
import { viewOf } from '../../server/engine/views/whole';
import { readConfig } from '../../server/formats/config-file';
import { migrations } from '../../server/store/migrations';
import { homeAt } from '../../server/system/paths';
import { Database } from '../../server/system/sqlite';
import { Faults } from './faults';
import { Ledger } from './ledger';
import { SimulatedFolder } from './stand-ins/folder';
import { SimulatedProcess } from './stand-ins/process';
import { SimulatedScheduler, sites } from './stand-ins/scheduler';
import { dice, minute, SimulatedTime, second } from './stand-ins/time';

const [defaults] = readConfig(homeAt('/simulated/home'), ['slurm'], 'clusters: {sim: {scheduler: slurm}}');

/** For a cluster's `relay`. */
export const relayEvery = (everyMs) => ({ everyMs, resources: defaults.resources });

// One database serves every world in turn, since preparing its statements takes longer than a story.
const database = new Database(':memory:');
database.migrate(migrations);
const tables = database.all(`select name from sqlite_schema where type = 'table'`).map(({ name }) => name);

// The engine shows what it did not expect as a run's trouble, as it does the failures that were planned.
const unplanned = /is not a function|Cannot read prop|is not iterable|not fit|has no array|constraint/;

export class World {
  time = new SimulatedTime();
  faults = new Faults(this);
  ledger = new Ledger(this);
  scheduler = new SimulatedScheduler(this);
  database = database;
  folders = new Map();
  disk = new Map();
  workFolder = '/simulated/work';
  clockBehindMs = 0;
  /** Of the cluster's host, when the server starts. */
  connection = 'connected';
  violation = null;
  /** How many arrays relays have planned. */
  drafts = 0;
  /** The runs of which a restored database knows less than their folders. */
  restored = new Set();
  /** Set it to an array to keep an account of the story. */
  trace = null;

  /** How a try ends, and after how long. */
  fateOf = () => ({ how: 'success', ms: 30 * second });
  queueMs = () => this.dice.between(1, 5 * second);

  /** `receivers` gives those of messages, for each life of the server. */
  constructor({ seed = 1, site = 'slurm', receivers = undefined, ...config } = {}) {
    this.receivers = receivers;
    this.dice = dice(seed);
    this.site = { ...sites[site] };
    this.config = { ...defaults, ...config };
    this.restore({});
    // A job of the user's own, which nothing may touch.
    this.bystander = this.scheduler.add({ name: 'bystander', size: 1 });
    this.bystander.tasks[0].state = 'held';
    this.start();
  }

  get engine() {
    return this.process.engine;
  }

  log(...words) {
    if (!this.trace) return;
    const text = words.map((word) => (typeof word === 'string' ? word : JSON.stringify(word))).join(' ');
    this.trace.push(`${new Date(this.time.now).toISOString().slice(11, 23)} ${text}`);
  }

  violate(message) {
    this.log('BROKEN:', message);
    this.violation ??= message;
  }

  // The server.

  start() {
    this.log('start');
    const process = new SimulatedProcess(this);
    this.process = process;
    process.engine.runs.on(
      'changed',
      (tracked, chunks, events) => process.isDead || this.check(tracked, chunks, events),
    );
    process.engine.start();
  }

  /** As `kill -9`. With a time, it is started again by then. */
  crash(downMs = this.dice.between(1, 2 * minute)) {
    const { process } = this;
    if (process.isDead) return;
    this.log('crash');
    process.isDead = true;
    for (const act of process.onDeath) act();
    if (downMs !== Infinity) this.time.after(downMs, () => this.process === process && this.start());
  }

  backUp() {
    return Object.fromEntries(tables.map((table) => [table, database.all(`select * from ${table}`)]));
  }

  restore(backup) {
    for (const table of tables) database.run(`delete from ${table}`);
    for (const [table, rows] of Object.entries(backup)) {
      for (const values of rows.map(Object.values))
        database.run(`insert into ${table} values (${values.map(() => '?')})`, ...values);
    }
    this.restored = new Set(backup.runs?.map(({ id, spec }) => JSON.parse(spec).step?.whole ?? id));
  }

  /** Until a run has asked its folder, what it shows is old, if it was restored or its relay has gone on. */
  isBehind({ run, arrays }) {
    const isRestored = this.restored.has(run.spec.step?.whole ?? run.id);
    const staged = [...(this.folders.get(run.folder)?.arrays ?? [])];
    return staged.some(([number, { draft }]) => !arrays.has(number) && (isRestored || draft));
  }

  localPath({ run }, chunk) {
    return localPath(this.engine.home, run, run.spec.outputs[0], chunk);
  }

  checkError({ message }) {
    if (unplanned.test(message)) this.violate(message);
  }

  check(tracked, chunks, events) {
    for (const trouble of Object.values(tracked.troubles)) this.checkError({ message: trouble });
    const folder = this.folders.get(tracked.run.folder);
    for (const chunk of chunks) {
      if (this.trace)
        this.log('shows', tracked.run.spec.name, chunk, tracked.cellOf(chunk), summaryOf(tracked.lastOf(chunk)));
      if (folder) this.ledger.checkChunk(tracked, folder, chunk);
    }
    this.ledger.lineage.checkShown(this.engine.runs.wholeOf(tracked));
    for (const { event } of events) {
      this.log('event', tracked.run.spec.name, event);
      if (folder && event.type === 'ended')
        for (const one of this.engine.runs.wholeOf(tracked).members)
          this.ledger.checkEnd(one, this.folderOf(one.run.id));
      if (folder && event.type === 'collected' && event.isWhole) this.ledger.checkResult(tracked, folder);
    }
  }

  /** As a site that clears its scratch space. */
  purge(id) {
    const { whole } = this.folderOf(id);
    for (const folder of [...this.folders.values()].filter((one) => one.whole === whole)) {
      folder.purge();
      folder.wasPurged = true;
      folder.maxRunning = null;
      for (const execution of this.ledger.executionsIn(folder)) this.ledger.lose(execution);
    }
  }

  // Letting time pass.

  /** Throws when a promise is broken, or if it is not so in time. */
  async until(holds, withinMs = 120 * minute) {
    for (const deadline = this.time.now + withinMs; ; await this.time.step()) {
      if (this.violation) throw new Error(this.violation);
      if (holds()) return;
      if (this.time.now > deadline) throw new Error(`Never true: ${holds}`);
    }
  }

  pass(ms) {
    let isOver = false;
    this.time.after(ms, () => (isOver = true));
    return this.until(() => isOver, Infinity);
  }

  /** Lets time pass until a call into the engine is answered. */
  async answer(call) {
    let isAnswered = false;
    const note = () => (isAnswered = true);
    call.then(note, note);
    await this.until(() => isAnswered);
    return call;
  }

  // What a user does.

  /** Gives the run's id. */
  async submit(runFile, only, after) {
    const text = JSON.stringify({ name: 'run', cluster: 'sim', command: 'work', ...runFile });
    return (await this.answer(this.engine.launcher.launch({ text, folder: '/simulated', only, after }))).id;
  }

  tracked(id) {
    return this.engine.runs.get(id);
  }

  folderAt(path) {
    if (!this.folders.has(path)) this.folders.set(path, new SimulatedFolder(this, path));
    return this.folders.get(path);
  }

  folderOf(id) {
    return [...this.folders.values()].find(({ published }) => published?.id === id);
  }

  /** As `status --chunks --json`. */
  run(id) {
    const named = this.engine.runs.select(id);
    const chunks = named.steps.flatMap((tracked) => Array.from(tracked.cells, (_, i) => chunkView(tracked, i + 1)));
    return { ...viewOf(named, this.engine.home), chunks };
  }

  async rested(id) {
    await this.until(() => {
      const { whole, steps } = this.engine.runs.select(id);
      return whole.withMerges(steps).every(({ state }) => state !== 'running');
    });
    return this.run(id);
  }

  /** Each execution, as `chunk.try`. */
  starts(id) {
    return this.ledger.executionsIn(this.folderOf(id)).map(({ chunk, number }) => `${chunk}.${number}`);
  }
}

function summaryOf(attempt) {
  if (!attempt) return 'no attempt';
  const { number, array, state, cause, fetched, redone, watch } = attempt;
  const { absences, stop, next, report } = watch ?? {};
  return { number, array, state, cause, fetched, redone, absences, stop, next, lines: report?.lines, isLive: !!watch };
}
