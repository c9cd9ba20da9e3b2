import { createInterface } from 'node:readline/promises';

export const isYes = (answer: string) => /^y(?:es)?$/i.test(answer.trim());

export async function agrees(question: string): Promise<boolean> {
  const terminal = createInterface({ input: process.stdin, output: process.stderr });
  return isYes(await terminal.question(question).finally(() => terminal.close()));
}
