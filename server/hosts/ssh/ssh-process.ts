/** Runs the user's own `ssh`, or a ProxyCommand that may call it, and relays its questions. */
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { rmSync } from 'node:fs';
import { mkdtemp } from 'node:fs/promises';
import { createServer, type Socket } from 'node:net';
import { tmpdir } from 'node:os';
import { delimiter, dirname, join } from 'node:path';
import { createInterface } from 'node:readline';
import { setTimeout as pause } from 'node:timers/promises';
import { z } from 'zod';
import { oneLine } from '../../model/text';
import { packageFile } from '../../system/paths';
import { type Ask, HostError, LoginError, logInHint, type Question, refusal } from '../link';
import { changedKey } from './known-hosts';

const message = z.object({ text: z.string(), hint: z.string() });

function toQuestion({ text, hint }: z.infer<typeof message>): Question {
  if (/\(yes\/no/.test(text)) return { kind: 'host-key', text: text.replace(/\s*Are you sure.*/s, '') };
  return { kind: hint === 'none' ? 'notice' : 'secret', text: text.trim() };
}

/** What ssh's last words mean. */
function failureOf(said: string, place: string, wasAsked: boolean): HostError {
  const [, file, host] = /ssh-keygen -f ["'](.*?)["'] -R ["'](.*?)["']/.exec(said) ?? [];
  if (/IDENTIFICATION HAS CHANGED/.test(said)) {
    const offending = file ?? /^Offending .* in (.*):\d+/m.exec(said)?.[1] ?? '~/.ssh/known_hosts';
    return changedKey(
      host ?? /^Host key for (\S+)/m.exec(said)?.[1] ?? place,
      /SHA256:[\w+/]+/.exec(said)?.[0] ?? 'another',
      offending,
    );
  }
  if (/Permission denied|Too many authentication failures/.test(said)) return refusal(place, wasAsked);
  const lastLines = oneLine(said.trim().split(/\r?\n/).slice(-2).join('\n'));
  if (/Host key verification failed|REVOKED/.test(said)) return new LoginError(`${place}: ${lastLines}`);
  return new HostError(`${place} cannot be reached: ${lastLines || 'the connection closed.'}`);
}

/** `script` is shell code; `$CHUNKWATCH_SSH` is a private folder that lasts as long as it does. */
export async function startSsh(script: string, place: string, ask: Ask | null) {
  const folder = await mkdtemp(join(tmpdir(), 'chunkwatch-'));
  let verdict: HostError | null = null;
  let wasAsked = false;

  async function relay(socket: Socket): Promise<void> {
    const gone = new AbortController();
    socket.on('close', () => gone.abort()).on('error', () => {});
    const [line] = (await once(createInterface(socket), 'line')) as [string];
    const question = toQuestion(message.parse(JSON.parse(line)));
    const answer = (await ask?.(question, gone.signal)) ?? null;
    if (question.kind === 'notice' || gone.signal.aborted) return;
    wasAsked = true;
    if (answer !== null) return void socket.end(`${answer}\n`);
    // Left without an answer, ssh would send an empty password, which counts towards locking the account.
    verdict = new LoginError(
      ask ? `The login to ${place} was cancelled.` : `${place} needs an answer from you. ${logInHint}`,
    );
    stop();
  }

  const questions = createServer((socket) => void relay(socket).catch(() => socket.destroy()));
  await once(questions.listen(join(folder, 'ask')), 'listening');
  // A session of its own has no terminal for ssh to ask in.
  const child = spawn('/bin/sh', ['-c', script], {
    detached: true,
    env: {
      ...process.env,
      PATH: `${process.env.PATH}${delimiter}${dirname(process.execPath)}`,
      CHUNKWATCH_SSH: folder,
      CHUNKWATCH_ASKPASS: join(folder, 'ask'),
      SSH_ASKPASS: packageFile('dist', 'askpass.js'),
      SSH_ASKPASS_REQUIRE: 'force',
      DISPLAY: process.env.DISPLAY ?? 'none',
    },
  });
  let said = '';
  child.stderr.on('data', (data: Buffer) => (said = (said + data.toString()).slice(-4000)));
  child.stdin.on('error', () => {});

  function stop(): void {
    if (child.pid && child.exitCode === null && child.signalCode === null) process.kill(-child.pid, 'SIGTERM');
  }

  const ended = once(child, 'exit')
    .catch(() => {})
    .then(async () => {
      child.stdin.destroy();
      if (!child.stderr.closed) await Promise.race([once(child.stderr, 'close'), pause(500)]);
      questions.close();
      rmSync(folder, { recursive: true, force: true });
      return verdict ?? failureOf(said, place, wasAsked);
    });
  /** A stream that closes says less than the process, which is about to end. */
  const explain = (fallback: HostError) => Promise.race([ended, pause(1000, fallback)]);
  return { process: child, folder, ended, explain, stop };
}
