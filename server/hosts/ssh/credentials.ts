/** The ways of logging in that ssh2 tries, in order: those that need nobody come first. */
import { readFile } from 'node:fs/promises';
import ssh2, { type AnyAuthMethod, type Prompt } from 'ssh2';
import type { Question } from '../link';
import type { SshSettings } from './settings';

/** Gives the answer, or throws if the user declines. */
export type Insist = (question: Question) => Promise<string>;

export interface Way {
  /** As the server names it. */
  method: 'publickey' | 'keyboard-interactive' | 'password';
  prepare(): Promise<AnyAuthMethod | null> | AnyAuthMethod;
}

function interactiveWays(
  username: string,
  host: string,
  locked: { file: string; key: Buffer }[],
  insist: Insist,
  fail: (error: unknown) => void,
): Way[] {
  const answerAll = async (heading: string, prompts: Prompt[]) => {
    const answers: string[] = [];
    for (const { prompt, echo } of prompts) {
      answers.push(await insist({ kind: echo ? 'text' : 'secret', text: `${heading}\n${prompt}`.trim() }));
    }
    return answers;
  };
  const unlock = async (file: string, key: Buffer): Promise<AnyAuthMethod | null> => {
    for (const again of ['', 'That was not it. ', 'That was not it. ']) {
      const passphrase = await insist({ kind: 'secret', text: `${again}Passphrase for ${file}:` });
      if (passphrase === '') break;
      if (!(ssh2.utils.parseKey(key, passphrase) instanceof Error))
        return { type: 'publickey', username, key, passphrase };
    }
    return null;
  };
  return [
    ...locked.map(({ file, key }): Way => ({ method: 'publickey', prepare: () => unlock(file, key) })),
    {
      method: 'keyboard-interactive',
      prepare: () => ({
        type: 'keyboard-interactive',
        username,
        prompt: (name, instructions, _language, prompts, finish) =>
          void answerAll(`${name}\n${instructions}`.trim(), prompts).then(finish, fail),
      }),
    },
    {
      method: 'password',
      prepare: async () => ({
        type: 'password',
        username,
        password: await insist({ kind: 'secret', text: `Password for ${username}@${host}:` }),
      }),
    },
  ];
}

export async function waysToLogIn(
  settings: SshSettings,
  insist: Insist | null,
  fail: (error: unknown) => void,
): Promise<Way[]> {
  const { user: username, host, identityFiles, agent } = settings;
  const read = identityFiles.map((file) =>
    readFile(file).then(
      (key) => [{ file, key, parsed: ssh2.utils.parseKey(key) }],
      () => [],
    ),
  );
  const keys = (await Promise.all(read)).flat();
  const locked = keys.filter(({ parsed }) => parsed instanceof Error && /passphrase/i.test(parsed.message));
  const ready = keys.flatMap(({ key, parsed }): AnyAuthMethod[] =>
    parsed instanceof Error ? [] : [{ type: 'publickey', username, key }],
  );
  if (agent) ready.push({ type: 'agent', username, agent });
  return [
    ...ready.map((method): Way => ({ method: 'publickey', prepare: () => method })),
    ...(insist ? interactiveWays(username, host, locked, insist, fail) : []),
  ];
}
