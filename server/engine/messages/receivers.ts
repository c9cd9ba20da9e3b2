/** The ways out of this machine. What they throw is shown and stored, so it never holds a webhook's address. */
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { existsSync } from 'node:fs';
import { request as plainRequest, STATUS_CODES } from 'node:http';
import { readNotifyConfig } from '../../formats/notify-config';
import { webhookHeaders } from '../../model/notify/message';
import { type NotifyCommand, type NotifySettings, withoutAddresses } from '../../model/notify/settings';
import { oneLine } from '../../model/text';
import type { Home } from '../../system/paths';

export interface Receivers {
  /** Those of config.yaml, as it is now. */
  readSettings: () => NotifySettings;
  post: (address: string, body: string, signal: AbortSignal) => Promise<void>;
  run: (command: NotifyCommand, body: string, signal: AbortSignal) => Promise<void>;
}

const reasons: Record<string, string> = {
  ECONNREFUSED: 'it refuses the connection',
  ECONNRESET: 'it hung up',
  ENOTFOUND: "its host's name is not known",
  EAI_AGAIN: "its host's name cannot be looked up just now",
};

/** Only the status is told, since an answer may quote the address. A redirect is not followed: it would lose the body. */
async function post(address: string, body: string, signal: AbortSignal): Promise<void> {
  const request = /^https/i.test(address) ? (await import('node:https')).request : plainRequest;
  const status = await new Promise<number>((resolve, reject) => {
    request(address, { method: 'POST', headers: webhookHeaders, agent: false, signal }, (response) => {
      resolve(response.statusCode ?? 0);
      response.destroy();
    })
      .on('error', reject)
      .end(body);
  }).catch(({ code = 'no reason given' }: NodeJS.ErrnoException) => {
    throw new Error(`The webhook cannot be reached: ${reasons[code] ?? code}.`);
  });
  if (status < 200 || status > 299)
    throw new Error(`The webhook answered ${status}${STATUS_CODES[status] ? `, ${STATUS_CODES[status]}` : ''}.`);
}

const keptErrorLength = 2000;

async function run({ line, folder }: NotifyCommand, body: string, signal: AbortSignal): Promise<void> {
  if (!existsSync(folder)) throw new Error(`The command runs in ${folder}, which is gone.`);
  // In a group of its own, so that all of it can be ended.
  const child = spawn('bash', ['-c', line], { cwd: folder, detached: true, stdio: ['pipe', 'ignore', 'pipe'] });
  const end = () => {
    try {
      if (child.pid) process.kill(-child.pid, 'SIGKILL');
    } catch {
      // It has just ended by itself.
    }
  };
  signal.addEventListener('abort', end);
  let errors = '';
  child.stderr
    .setEncoding('utf8')
    .on('data', (text: string) => (errors += errors.length < keptErrorLength ? text : ''));
  const said = new Promise((resolve) => child.stderr.on('close', resolve));
  // It need not read its input.
  child.stdin.on('error', () => {}).end(`${body}\n`);
  try {
    const [code, ending] = (await once(child, 'exit')) as [number | null, string | null];
    if (code === 0) return;
    await said;
    const how = code === null ? `was ended by ${ending}` : `exited with ${code}`;
    throw new Error(`The command ${how}. ${oneLine(withoutAddresses(errors))}`.trim());
  } finally {
    signal.removeEventListener('abort', end);
  }
}

export const realReceivers = (home: Home): Receivers => ({ readSettings: () => readNotifyConfig(home), post, run });
