import { once } from 'node:events';
import { setTimeout as pause } from 'node:timers/promises';
import { stripEscapes } from '../model/attempt/log-signs';
import { printable } from '../model/text';
import type { ChunkDetail, LogView, RunView } from '../model/api/views';
import { connect, getPatiently, runPath } from './client';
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
  const path = `${runPath((await link.client.get<RunView>(runPath(name))).id)}/chunks/${index}`;
  let attempt = flags.attempt;
  let [from, text] = [0, ''];
  for (;;) {
    // The state is read before the log, so that the last lines are not missed.
    const chunk = await getPatiently<ChunkDetail>(link, path);
    if (chunk.state !== 'waiting' || !flags.follow) attempt ??= chunk.attempts.at(-1)?.number;
    while (attempt !== undefined) {
      const part = await getPatiently<LogView>(link, `${path}/log?attempt=${attempt}&from=${from}`);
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
