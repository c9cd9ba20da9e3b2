/** The local scheduler's command line: `QUEUE SLOTS VERB WORDS`. What it prints is as `RelayCommands` says. */
import { readFileSync } from 'node:fs';
import type { Ending } from '../../model/cluster/job';
import { messageOf } from '../../model/errors';
import { groupBy } from '../../model/lists';
import { formatRanges } from '../../model/ranges';
import { noResources } from '../../model/run/run';
import { relayVerdict } from '../relay-shell';
import type { ArrayRequest } from '../scheduler';
import { Client, type Deferral } from './client';
import { allTasks, type TaskRow } from './queue';

const [folder = '', slots, verb = '', ...words] = process.argv.slice(2);

function whole(word: unknown): number {
  if (!/^\d+$/.test(String(word))) throw new Error(`"${String(word)}" is not a whole number.`);
  return Number(word);
}

function submit(client: Client, deferral?: Deferral): number {
  const { name, size, throttle, resources } = JSON.parse(readFileSync('array.json', 'utf8')) as Partial<ArrayRequest>;
  if (!name) throw new Error('array.json has no name.');
  const request = { name, size: whole(size), throttle: throttle ?? null, resources: { ...noResources, ...resources } };
  return client.submit(process.cwd(), request, deferral);
}

const inSeconds = (seconds: number): Deferral => ({ notBefore: Date.now() + 1000 * seconds, awaited: [] });

const lineOf = ({ id, name, state }: TaskRow) =>
  `${id} ${name} % ${state === 'running' || state === 'suspended' ? 'started' : 'waiting'}`;

const tasksOf = (rows: readonly TaskRow[]) => formatRanges(rows.map(({ task }) => task));

function endingsOf(client: Client, name: string): string[] {
  const rows = client.queue.all<TaskRow>(`${allTasks} where name = ? and state = 'ended' order by endedAt`, name);
  return rows.map(
    ({ task, ending }) => `${name} ${task} ${relayVerdict(ending && (JSON.parse(ending) as Ending).verdict)}`,
  );
}

function linesFor(client: Client): (string | number)[] {
  switch (verb) {
    case 'list':
      return [...groupBy(client.live(), lineOf)].map(([line, rows]) => line.replace(' % ', ` ${tasksOf(rows)} `));
    case 'endings':
      return words.slice(1).flatMap((name) => endingsOf(client, name));
    case 'submit':
      return [submit(client)];
    case 'later':
      return [submit(client, inSeconds(whole(words[0])))];
    case 'after':
      return [submit(client, { notBefore: 0, awaited: words.map(whole) })];
    case 'cancel':
      client.control('cancel', [{ id: String(whole(words[0])), task: null }]);
      return [];
    case 'throttle':
      client.setThrottle(String(whole(words[0])), whole(words[1]));
      return [];
    case 'trial':
      // In one transaction, so that no listing has it.
      client.queue.transaction(() =>
        client.queue.run('delete from arrays where id = ?', submit(client, inSeconds(60))),
      );
      return [];
    default:
      throw new Error(`"${verb}" is no command of the local scheduler.`);
  }
}

try {
  const lines = linesFor(new Client(folder, whole(slots)));
  process.stdout.write(lines.map((line) => `${line}\n`).join(''));
} catch (error) {
  console.error(messageOf(error));
  process.exitCode = 1;
}
