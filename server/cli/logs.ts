import { setTimeout as pause } from 'node:timers/promises';
import type { RunView } from '../model/api/views';
import { stripEscapes } from '../model/terminal-codes';
import { sharedLogNote } from '../model/cluster/log-headings';
import { badInput } from '../model/errors';
import { nameOfChunk } from '../model/run/names';
import { printable } from '../model/text';
import { axesOf } from './axes';
import { type Client, connect, getPatiently } from './client';
import { type JsonFlag, report, tell, write } from './output';

async function print(text: string): Promise<void> {
  // A file or a pipe gets the log as it is; a terminal must not obey it.
  const safe = process.stdout.isTTY
    ? text
        .split('\r')
        .map((part) => printable(stripEscapes(part)))
        .join('\r')
    : text;
  await write(safe);
}

/** `words` are the chunk's number, or its values. */
async function chunkMeant(client: Client, { id, step, total }: RunView, words: string[]) {
  const [first] = words;
  if (first === undefined && step && total === 1) return { id, index: 1 };
  if (first === undefined) throw badInput('Say which chunk: by its number, or by its values, as in sample=C01.');
  if (words.length === 1 && /^\d{1,9}$/.test(first)) return { id, index: Number(first) };
  const chunk = await client.call('GET /runs/{id}/chunk', { params: { id }, query: { where: words } });
  return { id: chunk.step ? `${id}/${chunk.step}` : id, index: chunk.index };
}

export async function logs(
  name: string,
  words: string[],
  flags: JsonFlag & { follow?: boolean; attempt?: number; where?: string[] },
): Promise<void> {
  const link = { client: await connect() };
  const run = await link.client.call('GET /runs/{id}', { params: { id: name } });
  const params = await chunkMeant(link.client, run, [...words, ...(flags.where ?? [])]);
  const { id, index } = params;
  let attempt = flags.attempt;
  let from = 0;
  let text = '';
  let missing: string | undefined;
  for (;;) {
    // The state is read before the log, so that the last lines are not missed.
    const chunk = await getPatiently(link, 'GET /runs/{id}/chunks/{index}', { params });
    if (chunk.state !== 'waiting' || !flags.follow) attempt ??= chunk.attempts.at(-1)?.number;
    while (attempt !== undefined) {
      const part = await getPatiently(link, 'GET /runs/{id}/chunks/{index}/log', { params, query: { attempt, from } });
      missing = part.missing;
      if (part.to <= from) break;
      if (part.isShared && from === 0) tell(sharedLogNote);
      if (flags.json) text += part.text;
      else await print(part.text);
      from = part.to;
    }
    const state = chunk.attempts.find(({ number }) => number === attempt)?.state ?? chunk.state;
    if (!flags.follow || ['done', 'failed', 'killed', 'skipped'].includes(state)) {
      if (flags.json) report(flags, { index, attempt: attempt ?? null, text }, () => text);
      else if (from === 0) {
        const named = nameOfChunk(await axesOf(link.client, id), index);
        const isOpen = missing && chunk.attempts.some(({ number, startedAt }) => number === attempt && startedAt);
        const words = isOpen ? `is ${state}. ${missing}` : `has written nothing; it is ${state}.`;
        tell(`Chunk ${named} ${words}${chunk.why ? ` ${chunk.why}` : ''}`);
      }
      return;
    }
    await pause(1000);
  }
}
