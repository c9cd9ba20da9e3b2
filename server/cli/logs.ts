import { once } from 'node:events';
import { setTimeout as pause } from 'node:timers/promises';
import { stripEscapes } from '../model/attempt/log-signs';
import { printable } from '../model/text';
import { connect, getPatiently } from './client';
import { type JsonFlag, report, tell } from './output';

async function print(text: string): Promise<void> {
  // A file or a pipe gets the log as it is; a terminal must not obey it.
  const safe = process.stdout.isTTY
    ? text
        .split('\r')
        .map((part) => printable(stripEscapes(part)))
        .join('\r')
    : text;
  if (!process.stdout.write(safe)) await once(process.stdout, 'drain');
}

export async function logs(
  name: string,
  index: number,
  flags: JsonFlag & { follow?: boolean; attempt?: number },
): Promise<void> {
  const link = { client: await connect() };
  const { id } = await link.client.call('GET /runs/{id}', { params: { id: name } });
  const params = { id, index };
  let attempt = flags.attempt;
  let from = 0;
  let text = '';
  for (;;) {
    // The state is read before the log, so that the last lines are not missed.
    const chunk = await getPatiently(link, 'GET /runs/{id}/chunks/{index}', { params });
    if (chunk.state !== 'waiting' || !flags.follow) attempt ??= chunk.attempts.at(-1)?.number;
    while (attempt !== undefined) {
      const part = await getPatiently(link, 'GET /runs/{id}/chunks/{index}/log', { params, query: { attempt, from } });
      if (part.to <= from) break;
      if (flags.json) text += part.text;
      else await print(part.text);
      from = part.to;
    }
    const state = chunk.attempts.find(({ number }) => number === attempt)?.state ?? chunk.state;
    if (!flags.follow || ['done', 'failed', 'killed'].includes(state)) {
      if (flags.json) report(flags, { index, attempt: attempt ?? null, text }, () => text);
      else if (from === 0)
        tell(`Chunk ${index} has written nothing; it is ${state}.${chunk.why ? ` ${chunk.why}` : ''}`);
      return;
    }
    await pause(1000);
  }
}
