import { messageOf } from '../model/errors';
import { oneLine, quote } from '../model/text';
import type { ClusterView } from '../model/api/cluster-views';
import { systemClock } from '../system/clock';
import { Mutex } from '../system/timing';
import { type Ask, type Connect, DroppedLogin, HostError, type Link, LoginError } from './link';
import type { Answer, CallOptions } from './shell';
import { ShellPool } from './shell-pool';

export interface TextAnswer extends Omit<Answer, 'stdout'> {
  stdout: string;
}

interface Session {
  link: Link;
  shells: ShellPool;
  /** What the login profile and the cluster's `setup` define. */
  environment: Buffer | null;
}

/** How long a command may take, and what to call it when it takes longer. */
interface TimeLimit {
  seconds: number;
  of: string;
}

const schedulerLimit: TimeLimit = { seconds: 50, of: 'The scheduler' };

/** A profile that ends in `exec zsh` is read again without that line. After one that exits, the session's own must do. */
function captureEnvironment(setup: string): string {
  const dump = '{ unset PWD OLDPWD SHLVL; export -p; declare -f; } >&9';
  const afterProfile = quote(`unset -f exec; echo : >&9; eval ${quote(setup)} >&2 || exit; ${dump}`);
  return `without_exec() {
  exec() { shopt -q login_shell && [ "$BASH_SUBSHELL" = 0 ] || builtin exec "$@"; }
  export -f exec; "$@"
}
for shell in 'bash -l' 'without_exec bash -l' bash; do
  loaded=$($shell -c ${afterProfile} 9>&1 >/dev/null </dev/null); code=$?
  [ -z "$loaded" ] || break
done
[ $code = 0 ] || exit $code
printf '%s\\n' "$loaded"`;
}

export const complaintIn = ({ stderr, code }: Answer) => oneLine(stderr) || `A command there exited with ${code}.`;

/** A machine that runs our scripts. It connects when first asked, and again after the link is lost. */
export class Host {
  connection: ClusterView['connection'] = 'idle';
  problem: string | null = null;
  private session: Session | null = null;
  private readonly opening = new Mutex();
  private readonly loadingEnvironment = new Mutex();
  private retry = { at: 0, failures: 0 };
  /** Why no login is tried until the user asks for one. */
  private refusal: LoginError | null = null;
  private wasDropped = false;
  private isClosed = false;
  /** How far the host's clock is ahead of this machine's. */
  clockAheadMs = 0;
  private steadyOffset = 0;

  constructor(
    private readonly connect: Connect,
    private readonly setup: string,
    private readonly onChange: () => void = () => {},
  ) {}

  async run(script: string, options?: CallOptions): Promise<Answer> {
    const { shells } = await this.connected();
    const answer = await shells.run(script, options);
    if (answer.time) {
      this.clockAheadMs = answer.time - systemClock.now();
      this.steadyOffset = answer.time - systemClock.steady();
    }
    return answer;
  }

  /** The time on the host's clock, which all stored times of jobs share. */
  now(): number {
    return Math.round(systemClock.steady() + this.steadyOffset);
  }

  /** As `run`, where anything but exit 0 is an error. */
  async must(script: string, options?: CallOptions): Promise<Answer> {
    const answer = await this.run(script, options);
    if (answer.code !== 0) throw new HostError(complaintIn(answer));
    return answer;
  }

  /** Runs commands in the user's login environment. One that hangs is ended by `timeout`, or else with its shell. */
  async runLoggedIn(script: string, { seconds, of } = schedulerLimit): Promise<TextAnswer> {
    const environment = await this.environment();
    const program = `shopt -s extglob; eval ${quote(environment.toString())} 2>/dev/null\n${script}`;
    const answer = await this.run(
      `limit=; command -v timeout >/dev/null && limit='timeout -k 2 ${seconds}'\n$limit bash -c 'eval "$(cat)"'`,
      { input: Buffer.from(program), timeoutMs: (seconds + 8) * 1000, isUrgent: true },
    );
    if (answer.code === 124) throw new HostError(`${of} gave no answer within ${seconds} s.`);
    return { ...answer, stdout: answer.stdout.toString() };
  }

  /**
   * A host that could not be reached is worth one more try at once. A refused login may count towards locking the
   * account, so `login` is only for the user's own request to try again.
   */
  allowRetry(what: 'connection' | 'login' = 'connection'): void {
    this.retry = { at: 0, failures: 0 };
    if (what === 'login') this.refusal = null;
  }

  get transport(): Link['transport'] {
    return this.session?.link.transport ?? null;
  }

  /** Connects with the user at hand to answer. Every other connection is made without a question. */
  logIn(ask: Ask): Promise<void> {
    return this.opening.run(async () => {
      this.allowRetry('login');
      if (!this.session) await this.openSession(ask);
    });
  }

  close(): void {
    this.isClosed = true;
    this.drop(this.session, 'The connection was closed.');
  }

  private async connected(): Promise<Session> {
    return this.session ?? this.opening.run(async () => this.session ?? this.openSession(null));
  }

  private environment(): Promise<Buffer> {
    return this.loadingEnvironment.run(async () => {
      const session = await this.connected();
      if (session.environment) return session.environment;
      const answer = await this.run(captureEnvironment(this.setup), { timeoutMs: 90_000, isUrgent: true });
      if (answer.code !== 0) {
        throw new HostError(`The cluster's "setup" failed with exit ${answer.code}: ${oneLine(answer.stderr)}`);
      }
      return (session.environment = answer.stdout);
    });
  }

  private async openSession(ask: Ask | null): Promise<Session> {
    if (this.isClosed) throw new HostError('The connection was closed.');
    if (this.refusal) throw this.refusal;
    if (systemClock.steady() < this.retry.at) throw new HostError(this.problem ?? 'It cannot be reached.');
    this.setState('connecting', ask ? null : this.problem);
    try {
      const link = await this.connect(ask);
      const shells = new ShellPool(link, (error) => {
        this.drop(session, messageOf(error));
        this.noteFailure(error);
      });
      const session: Session = { link, shells, environment: null };
      this.session = session;
      this.wasDropped = false;
      this.allowRetry();
      void session.link.closed.then((reason) => this.drop(session, reason));
      if (this.isClosed) this.close();
      else this.setState('connected', null);
      return session;
    } catch (error) {
      throw this.noteFailure(error) ?? error;
    }
  }

  /** Gives the refusal, if it is one. */
  private noteFailure(error: unknown): LoginError | null {
    const isDropped = error instanceof DroppedLogin;
    // Twice in a row is no accident of the link.
    if (error instanceof LoginError || (isDropped && this.wasDropped)) this.refusal = new LoginError(error.message);
    this.wasDropped = isDropped;
    const failures = this.retry.failures + 1;
    this.retry = { at: systemClock.steady() + Math.min(30_000, 500 * 2 ** failures), failures };
    this.setState(this.refusal ? 'needs-login' : 'unreachable', messageOf(error));
    return this.refusal;
  }

  private drop(session: Session | null, reason: string): void {
    if (!session || session !== this.session) return;
    this.session = null;
    session.shells.close(reason);
    session.link.close();
    this.setState('unreachable', reason);
  }

  private setState(connection: ClusterView['connection'], problem: string | null): void {
    this.connection = connection;
    this.problem = problem;
    this.onChange();
  }
}
