/** The shells of one link. A call takes any that is free, so one that hangs holds up no other. */
import { systemClock } from '../system/clock';
import { HostError, type Link } from './link';
import { type Answer, type CallOptions, Shell, shellCommand } from './shell';

// sshd allows ten sessions by default, and the user may want some of them.
const mostShells = 8;
// Most calls are short, and waiting for one is cheaper than another run of the user's rc files.
const patienceMs = 100;
// A session that was just closed may still count against the host's limit, so a refusal is not for ever.
const refusalLastsMs = 60_000;

interface Waiter {
  isUrgent: boolean;
  isOverdue: boolean;
  resolve(shell: Shell): void;
  reject(error: unknown): void;
}

export class ShellPool {
  /** For each shell: whether the call that it runs is urgent, or null while it is free. */
  private readonly shells = new Map<Shell, { isUrgent: boolean } | null>();
  private readonly waiters: Waiter[] = [];
  private isOpening = false;
  private refusal = { limit: mostShells, until: 0 };
  private failure: HostError | null = null;

  /** `onFailure`: no shell can be started, so the link is of no more use. */
  constructor(
    private readonly link: Link,
    private readonly onFailure: (error: unknown) => void,
  ) {}

  async run(script: string, options: CallOptions = {}): Promise<Answer> {
    const shell = await this.acquire(options.isUrgent === true);
    try {
      return await shell.run(script, options);
    } finally {
      this.shells.set(shell, null);
      this.dispatch();
    }
  }

  close(reason: string): void {
    this.failure ??= new HostError(reason);
    for (const shell of this.shells.keys()) shell.close(reason);
    for (const waiter of this.waiters.splice(0)) waiter.reject(this.failure);
  }

  private acquire(isUrgent: boolean): Promise<Shell> {
    return new Promise((resolve, reject) => {
      if (this.failure) return reject(this.failure);
      const waiter = { isUrgent, isOverdue: false, resolve, reject };
      this.waiters.push(waiter);
      this.dispatch();
      if (!this.waiters.includes(waiter)) return;
      systemClock.after(patienceMs, () => {
        waiter.isOverdue = true;
        this.dispatch();
      });
    });
  }

  private get limit(): number {
    return systemClock.steady() < this.refusal.until ? this.refusal.limit : mostShells;
  }

  /** Urgent calls go first, and the others leave one shell for them. */
  private next(): Waiter | undefined {
    const ordinary = [...this.shells.values()].filter((call) => call && !call.isUrgent).length;
    const hasRoom = ordinary < Math.max(1, this.limit - 1);
    return this.waiters.find(({ isUrgent }) => isUrgent) ?? (hasRoom ? this.waiters[0] : undefined);
  }

  private dispatch(): void {
    for (const shell of this.shells.keys()) if (!shell.isOpen) this.shells.delete(shell);
    for (let waiter = this.next(); waiter; waiter = this.next()) {
      const [free] = [...this.shells].find(([, call]) => call === null) ?? [];
      if (!free) {
        const isWanted = this.shells.size === 0 || (waiter.isOverdue && this.shells.size < this.limit);
        if (isWanted && !this.isOpening) void this.open();
        return;
      }
      this.shells.set(free, waiter);
      this.waiters.splice(this.waiters.indexOf(waiter), 1);
      waiter.resolve(free);
    }
  }

  private async open(): Promise<void> {
    this.isOpening = true;
    try {
      const channel = await this.link.open(shellCommand);
      if (channel) this.shells.set(await Shell.start(channel), null);
      else if (this.shells.size === 0) throw new HostError('The host refuses to open a session.');
      else this.refusal = { limit: this.shells.size, until: systemClock.steady() + refusalLastsMs };
    } catch (error) {
      if (!this.failure) this.onFailure(error);
    }
    this.isOpening = false;
    if (this.failure) this.close(this.failure.message);
    else this.dispatch();
  }
}
