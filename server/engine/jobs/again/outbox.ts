/**
 * Sends each submit command at most once, and finds out what became of it: from its reply, else from its receipt on the
 * cluster, and else from the listings. Until then, its jobs cannot be run again.
 */
import { randomUUID } from 'node:crypto';
import { closeReceipt, removeReceipts, replayed, withReceipt } from '../../../hosts/receipts';
import { isGone, jobWith } from '../../../model/cluster/job';
import type { KnownJob } from '../../../model/cluster/known-job';
import type { Rerun } from '../../../model/cluster/rerun';
import { messageOf } from '../../../model/errors';
import { groupBy } from '../../../model/lists';
import { isInRanges, numbersIn, toRanges } from '../../../model/ranges';
import type { Again, SubmitReply } from '../../../schedulers/scheduler';
import type { Sending } from './plan';
import { ownFolder, type Site } from './site';

/** A scheduler that is behind may take a job long after its command has given up. */
const showsWithinMs = 5 * 60_000;

/** Times are in whole seconds, and the scheduler has a clock of its own. */
const clockSlackMs = 5000;

const tasksOf = ({ tasks }: Rerun) => (tasks ? [...numbersIn(tasks)] : [null]);

const hasTask = ({ tasks }: Rerun, task: number | null) =>
  tasks && task !== null ? isInRanges(tasks, task) : !tasks && task === null;

export class Outbox {
  private readonly open = new Map<string, Rerun>();
  /** For each that is overdue, the listings that have lacked its job since. */
  private readonly absences = new Map<string, number>();
  private readonly spentReceipts: string[] = [];

  constructor(private readonly site: Site) {
    for (const rerun of site.store.reruns.inState('open')) this.open.set(rerun.key, rerun);
  }

  get hasOpen(): boolean {
    return this.open.size > 0;
  }

  /** A command to run it again has gone out, and may have made a job. */
  isInDoubt({ id, name, task }: KnownJob): boolean {
    return [...this.open.values()].some((rerun) => rerun.follows === id && rerun.name === name && hasTask(rerun, task));
  }

  /** It may be the job of such a command. */
  mayHaveMade(job: KnownJob): boolean {
    return [...this.open.values()].some((rerun) => this.fits(rerun, job));
  }

  async send(again: Again, { command, jobs, path, basis }: Sending): Promise<SubmitReply> {
    const { site } = this;
    const folder = await ownFolder(site);
    const tasks = jobs.flatMap(({ task }) => task ?? []).sort((a, b) => a - b);
    const rerun: Rerun = {
      key: randomUUID(),
      name: jobs[0]?.name ?? '',
      follows: jobs[0]?.id ?? '',
      tasks: tasks.length > 0 ? toRanges(tasks) : null,
      sentAt: site.host.now(),
      path,
      state: 'open',
      id: null,
      basis,
    };
    site.store.reruns.save(rerun);
    this.open.set(rerun.key, rerun);
    const receipt = `${folder}/${rerun.key}`;
    const reply = await again
      .send(withReceipt(receipt, command))
      .catch((error: unknown): SubmitReply => ({ kind: 'unclear', message: messageOf(error) }));
    this.take(rerun, reply, receipt);
    return reply;
  }

  /** It must not run beside `send`. */
  async settle(again: Again): Promise<void> {
    for (const rerun of [...this.open.values()]) {
      const receipt = `${await ownFolder(this.site)}/${rerun.key}`;
      const state = await closeReceipt(this.site.host, receipt);
      if (state === 'unsent') this.drop(rerun);
      if (state === 'answered') this.take(rerun, await again.send(replayed(receipt)), receipt);
      const id = this.open.has(rerun.key) && this.jobOf(rerun);
      if (id) this.link(rerun, id);
    }
  }

  /** After a poll that went well, and `settle`. */
  giveUpOverdue(listedAt: number): void {
    for (const rerun of [...this.open.values()].filter(({ sentAt }) => listedAt > sentAt + showsWithinMs)) {
      const absences = (this.absences.get(rerun.key) ?? 0) + 1;
      this.absences.set(rerun.key, absences);
      if (!isGone(absences)) continue;
      this.site.store.reruns.save({ ...rerun, state: 'lost' });
      this.open.delete(rerun.key);
    }
  }

  async tidy(): Promise<void> {
    if (this.spentReceipts.length > 0)
      await removeReceipts(this.site.host, this.spentReceipts.splice(0)).catch(() => {});
  }

  private take(rerun: Rerun, reply: SubmitReply, receipt: string): void {
    if (reply.kind === 'unclear') return;
    if (reply.kind === 'accepted') this.link(rerun, reply.jobId);
    else this.drop(rerun);
    this.spentReceipts.push(receipt);
  }

  private drop(rerun: Rerun): void {
    this.site.store.reruns.remove(rerun);
    this.open.delete(rerun.key);
  }

  private fits(rerun: Rerun, job: KnownJob): boolean {
    const after = (job.submittedAt ?? rerun.sentAt) - rerun.sentAt;
    const isInTime = after >= -clockSlackMs && after <= showsWithinMs;
    return job.name === rerun.name && job.id !== rerun.follows && !job.earlierIds && isInTime;
  }

  /** The id of the one job that can be it. With two, neither is believed. */
  private jobOf(rerun: Rerun): string | undefined {
    const { store } = this.site;
    const fitting = store.named(rerun.name).filter((job) => this.fits(rerun, job));
    const [found, another] = [...groupBy(fitting, ({ id }) => id)].filter(([id, jobs]) => {
      const { scriptPath, args, likelyArgs } = store.origins.get({ id, name: rerun.name }) ?? {};
      const words = (args ?? likelyArgs)?.join(' ');
      const isOtherwise =
        (scriptPath ?? rerun.path) !== rerun.path ||
        (words !== undefined && words !== rerun.basis.submission.args?.join(' '));
      return !isOtherwise && jobs.every(({ task }) => hasTask(rerun, task));
    });
    return another ? undefined : found?.[0];
  }

  /** The new jobs are stored before any listing has them, so that one which never shows is reported as lost. */
  private link(rerun: Rerun, id: string): void {
    const { store } = this.site;
    const { name, follows, sentAt } = rerun;
    const changed = tasksOf(rerun).flatMap((task): KnownJob[] => {
      const before = store.get({ id: follows, name, task });
      const unlisted = { ...jobWith({ id, name, task, state: 'queued', submittedAt: sentAt }), absences: 0 };
      const next = {
        ...(store.get({ id, name, task }) ?? unlisted),
        earlierIds: [...(before?.earlierIds ?? []), follows],
      };
      return before ? [{ ...before, nextId: id }, next] : [next];
    });
    store.origins.together(() => {
      store.reruns.save({ ...rerun, state: 'sent', id });
      store.save(changed);
    });
    this.open.delete(rerun.key);
    this.site.noteStored(changed.filter((job) => job.id === id));
  }
}
