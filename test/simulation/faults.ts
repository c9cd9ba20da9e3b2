// What goes wrong by itself in the simulation, and a count of it.
import { second } from './stand-ins/time';

export class Faults {
  /** The chance that a call goes wrong. The other faults follow it. */
  rate = 0;
  counts = {};
  /** For a scripted test: by the name of a call, a function that gives its fault. */
  scripted = {};
  /** It is told of each call that goes wrong, as that begins. */
  onCall = () => {};

  constructor(world) {
    this.world = world;
  }

  get total() {
    return Object.values(this.counts).reduce((sum, count) => sum + count, 0);
  }

  note(kind) {
    this.counts[kind] = (this.counts[kind] ?? 0) + 1;
    this.world.log('fault:', kind);
    return kind;
  }

  strikes(weight = 1) {
    return this.rate > 0 && this.world.dice.chance(weight * this.rate);
  }

  /** Answers overtake each other whenever one of them is slow. */
  forCall(name, about) {
    if (this.scripted[name]) return this.scripted[name](about);
    // Transfers and merges are few, and last long.
    const isLong = name === 'fetch' || name === 'merge';
    if (!this.strikes(isLong ? 2 : 1)) return null;
    this.onCall(name, about);
    const { dice } = this.world;
    // A transfer may outlast a whole try, and anything else meets its time limit.
    const slowMs = dice.between(second, (isLong ? 300 : 45) * second);
    const kinds = {
      'a call fails': { fails: 'before' },
      'a reply is lost': { fails: 'after' },
      'a call hangs': { fails: 'before', afterMs: 45 * second },
      'a request is slow': { beforeMs: slowMs },
      'an answer is slow': { afterMs: slowMs },
    };
    this.world.log('in', name);
    return kinds[this.note(dice.pick(Object.keys(kinds)))];
  }

  /** The first of `behaviours` is the right one. */
  submitCommand(behaviours) {
    const scripted = this.scripted.submitCommand?.();
    if (scripted || !this.strikes()) return scripted ?? behaviours[0];
    const behaviour = this.world.dice.pick(behaviours.slice(1));
    this.note(`the submit command ${behaviour}`);
    return behaviour;
  }

  /** Once it has begun, it goes on and off. Never three times in a row, after which a job is taken to be gone. */
  omits(task) {
    if (this.scripted.omits) return this.scripted.omits(task);
    if (task.submission === this.world.bystander || task.omissions >= 2) return false;
    if (task.flickers) return this.rate > 0 && this.world.dice.chance(0.8);
    if (!this.strikes(0.3)) return false;
    task.flickers = this.world.dice.chance(0.3);
    return Boolean(this.note('a listing omits a job'));
  }

  /** How long the login node takes to see a write. It is within `fileLatency`, as the configuration promises. */
  lateness() {
    if (this.scripted.lateness) return this.scripted.lateness();
    if (!this.strikes()) return 0;
    this.note('a file shows late');
    return this.world.dice.between(second, 0.9 * this.world.config.fileLatencyMs);
  }

  forFile() {
    if (!this.strikes(0.5)) return null;
    this.note('an output cannot be read');
    return { problem: { isCertain: false, what: 'cannot be read' } };
  }

  /** The engine stores something between any two awaits that matter, so this is where it can die. */
  forTransaction() {
    if (!this.strikes(0.08)) return null;
    const fault = this.world.dice.pick(['full disk', 'crash before', 'crash after']);
    this.note(`a commit meets: ${fault}`);
    return fault;
  }
}
