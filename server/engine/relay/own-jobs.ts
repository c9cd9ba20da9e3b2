/** What the listings show of a relay's own jobs, and so whether they must be submitted anew. */
import { isAlive, type Job } from '../../model/cluster/job';
import { relayJobName } from '../../model/run/batches';
import type { Listing } from '../clusters/listing';
import type { Whole } from '../steps/whole';

export class OwnJobs {
  listed: Job[] = [];
  areDue = false;
  /** How many listings in a row have lacked one of them. */
  private absences = 1;
  private tendedAt = -Infinity;

  constructor(private readonly whole: Whole) {}

  get areThere(): boolean {
    return this.absences === 0;
  }

  get problem(): string | null {
    const stuck = this.listed.find(({ state }) => state === 'error' || state === 'blocked');
    if (!stuck) return null;
    return `Its job ${stuck.id} cannot start. ${stuck.reason ?? ''} Kill it on the Jobs page, and another follows.`;
  }

  /** `wanted` is null while there are to be none. */
  note({ index, askedAt }: Listing, wanted: { hasTimer: boolean } | null): void {
    const { name, id } = this.whole;
    const jobsOf = (role: 'relay' | 'timer') => index.named(relayJobName(name, id, role)).filter(isAlive);
    const relays = jobsOf('relay');
    const timers = jobsOf('timer');
    this.listed = [...relays, ...timers];
    if (!wanted || askedAt <= this.tendedAt) return;
    this.absences = relays.length === 0 || (wanted.hasTimer && timers.length === 0) ? this.absences + 1 : 0;
    // Not at once: with the next array there will be something for it to wait for.
    this.areDue ||= this.absences > 2;
  }

  /** Any that is missing is due now. */
  hurry(): void {
    this.areDue ||= !this.areThere;
  }

  noteTended(at: number, areWanted: boolean): void {
    [this.absences, this.tendedAt, this.listed] = [areWanted ? 0 : 1, at, []];
  }
}
