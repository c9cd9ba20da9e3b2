/**
 * One long-lived bash on the host, which takes scripts in turn. The user's rc files run once and not at every
 * poll, and a site that allows a single session still works. Each answer is framed by a random mark, so whatever
 * a banner or an rc file prints is ignored.
 */
import { randomBytes } from 'node:crypto';
import { quote } from '../model/text';
import { Turns } from '../system/timing';
import { type Channel, HostError } from './link';

const ready = 'chunkwatch-is-ready';

/** All that the login shell, which may be tcsh or fish, ever sees. */
export const shellCommand = `exec bash --noprofile --norc -c 'echo ${ready}; exec bash --noprofile --norc -s'`;

const maxAnswerBytes = 256 * 1024 ** 2;

export interface Answer {
  stdout: Buffer;
  stderr: string;
  code: number;
  /** The host's clock, in epoch milliseconds. */
  time: number;
}

export interface CallOptions {
  input?: Buffer;
  /** How long the host may stay silent. */
  timeoutMs?: number;
}

function request(mark: string, script: string, input: Buffer | undefined): string {
  // Input that the script leaves unread must be drained, or bash would run it.
  const call = input
    ? `{ head -c ${input.length} || kill -KILL $$; } | { (eval "$__script"); __code=$?; cat >/dev/null; exit $__code; }`
    : '(eval "$__script") </dev/null';
  return (
    `__script=${quote(script)}; printf ${mark}A; { __error=$({ ${call}; } 2>&1 >&3 3>&-); __code=$?; } 3>&1; ` +
    `printf '${mark}B%s %s %s${mark}C' $__code "\${EPOCHREALTIME:-$(date +%s)}" "\${__error:0:4000}"\n`
  );
}

export class Shell {
  private readonly turns = new Turns();
  private failure: HostError | null = null;
  private reader: { take(data: Buffer): void; fail(error: HostError): void } | null = null;

  private constructor(private readonly channel: Channel) {
    const lost = () => this.close('The connection closed in the middle of a command.');
    channel.output.on('data', (data: Buffer) => this.reader?.take(data));
    channel.output.on('close', lost).on('end', lost).on('error', lost);
    channel.input.on('error', lost);
  }

  static async start(channel: Channel, timeoutMs = 60_000): Promise<Shell> {
    const shell = new Shell(channel);
    try {
      await shell.readUntil(ready, timeoutMs);
    } catch {
      throw new HostError('bash did not start there. Check that it is installed, and that no rc file waits for input.');
    }
    return shell;
  }

  get isOpen(): boolean {
    return this.failure === null;
  }

  run(script: string, { input, timeoutMs = 45_000 }: CallOptions = {}): Promise<Answer> {
    return this.turns.take(async () => {
      const mark = randomBytes(12).toString('hex');
      const reading = this.readUntil(`${mark}C`, timeoutMs);
      if (this.isOpen) {
        this.channel.input.write(request(mark, script, input));
        if (input) this.channel.input.write(input);
      }
      const bytes = await reading;
      const end = bytes.lastIndexOf(`${mark}B`);
      const trailer = bytes.toString('utf8', end + mark.length + 1, bytes.lastIndexOf(`${mark}C`));
      const [code = '', time = '', ...stderr] = trailer.split(' ');
      return {
        stdout: bytes.subarray(bytes.indexOf(`${mark}A`) + mark.length + 1, end),
        stderr: stderr.join(' '),
        code: Number(code),
        time: Math.floor(1000 * Number(time.replace(',', '.'))),
      };
    });
  }

  close(reason: string): void {
    if (this.failure) return;
    this.failure = new HostError(reason);
    this.reader?.fail(this.failure);
    this.channel.close();
  }

  private readUntil(marker: string, timeoutMs: number): Promise<Buffer> {
    return new Promise((resolve, reject) => {
      if (this.failure) return reject(this.failure);
      const parts: Buffer[] = [];
      let size = 0;
      let overlap: Buffer = Buffer.alloc(0);
      const timer = setTimeout(
        () => this.close(`There was no answer within ${Math.round(timeoutMs / 1000)} s.`),
        timeoutMs,
      );
      const finish = () => {
        clearTimeout(timer);
        this.reader = null;
      };
      this.reader = {
        fail: (error) => {
          finish();
          reject(error);
        },
        take: (data) => {
          timer.refresh();
          parts.push(data);
          size += data.length;
          // The marker may straddle two parts. Joining them whole would copy every byte of a transfer once more.
          const seam = Buffer.concat([overlap, data.subarray(0, marker.length)]);
          overlap = data.length < marker.length ? seam.subarray(-marker.length) : data.subarray(-marker.length);
          if (size > maxAnswerBytes) this.close('An answer was over the limit of 256 MB.');
          else if (seam.includes(marker) || data.includes(marker)) {
            finish();
            resolve(Buffer.concat(parts));
          }
        },
      };
    });
  }
}
