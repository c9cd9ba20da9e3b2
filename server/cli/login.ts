/** Asks a login's questions in the terminal. */
import { createInterface } from 'node:readline/promises';
import { Writable } from 'node:stream';
import { setTimeout as pause } from 'node:timers/promises';
import type { PromptView } from '../model/api/cluster-views';
import type { CallArguments, ResultOf } from '../model/api/calls';
import type { RouteName } from '../model/api/routes';
import { printable } from '../model/text';
import { isYes } from './agree';
import { tell } from './output';

export const hasTerminal = () => process.stdin.isTTY && process.stderr.isTTY;

/** Null when the user gives up. */
async function ask({ kind, text }: PromptView, signal: AbortSignal): Promise<string | null> {
  const lines = printable(
    kind === 'host-key' ? `${text}\nIs that the key that the site publishes? (yes/no)` : text,
  ).split('\n');
  const question = `${lines.pop()} `;
  for (const line of lines) tell(line);
  const unseen = new Writable({ write: (_data, _encoding, done) => done() });
  const terminal = createInterface({
    input: process.stdin,
    output: kind === 'secret' ? unseen : process.stderr,
    terminal: true,
    historySize: 0,
  });
  if (kind === 'secret') process.stderr.write(question);
  const closed = new Promise<null>((resolve) => terminal.once('close', () => resolve(null)));
  const answer = await Promise.race([terminal.question(question, { signal }).catch(() => null), closed]);
  terminal.close();
  if (kind === 'secret') process.stderr.write('\n');
  if (kind !== 'host-key') return answer;
  return isYes(answer ?? '') ? 'yes' : null;
}

type Call = <Name extends RouteName>(name: Name, ...input: CallArguments<Name>) => Promise<ResultOf<Name>>;

export async function logIn(call: Call, name: string): Promise<void> {
  const params = { name };
  const over = new AbortController();
  const login = call('POST /clusters/{name}/login', { params }).finally(() => over.abort());
  login.catch(() => {});
  for (let asked = 0; !over.signal.aborted; await pause(100)) {
    const prompt = (await call('GET /clusters')).find((cluster) => cluster.name === name)?.prompt;
    if (!prompt || prompt.id === asked) continue;
    asked = prompt.id;
    if (prompt.kind === 'notice') tell(prompt.text);
    else {
      const body = { id: asked, answer: await ask(prompt, over.signal) };
      // The page may have answered meanwhile.
      await call('POST /clusters/{name}/answer', { params, body }).catch(() => {});
    }
  }
  await login;
}
