import { createInterface } from 'node:readline/promises';

export async function agrees(question: string): Promise<boolean> {
  const terminal = createInterface({ input: process.stdin, output: process.stderr });
  return /^y(?:es)?$/i.test((await terminal.question(question).finally(() => terminal.close())).trim());
}
