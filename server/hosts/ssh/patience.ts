import type { Ask } from '../link';

const loginMs = 30_000;

/** The deadline of a login. The time that the user takes to answer does not count. */
export class Patience {
  private asking = 0;
  private readonly timer: NodeJS.Timeout;

  constructor(giveUp: () => void) {
    this.timer = setTimeout(() => (this.asking > 0 ? this.timer.refresh() : giveUp()), loginMs);
  }

  excusing(ask: Ask): Ask {
    return (question, signal) => {
      this.asking++;
      return ask(question, signal).finally(() => {
        this.asking--;
        this.timer.refresh();
      });
    };
  }

  end(): void {
    clearTimeout(this.timer);
  }
}
