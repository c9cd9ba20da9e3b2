// What is sent again, and what is not, when a folder or accounting is asked a second time.
import { mkdirSync, readdirSync, renameSync, rmSync, statSync, symlinkSync, utimesSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { Host } from '../../server/hosts/host';
import { linkToThisMachine } from '../../server/hosts/this-machine';
import { parseAccounting } from '../../server/schedulers/slurm/answers';
import { newsSince } from '../../server/schedulers/slurm/news';
import { FolderReader } from '../../server/sources/folder-reader';
import { closing } from '../support/fixtures';
import { scratch } from '../support/readers';

const awks = ['gawk', 'mawk', 'busybox'];

/** This machine with one of its awks. It counts the bytes of its answers, and can lose one. */
function hostWith(awk) {
  const real = closing(new Host(() => Promise.resolve(linkToThisMachine()), ''));
  const tools = scratch();
  symlinkSync(`/usr/bin/${awk}`, join(tools, 'awk'));
  const host = {
    bytes: 0,
    losesAnswer: false,
    async run(script, options?) {
      const answer = await real.run(`PATH=${tools}:$PATH\n${script}`, options);
      if (host.losesAnswer) throw new Error('The answer was lost.');
      host.bytes += answer.stdout.length;
      return answer;
    },
  };
  return host;
}

test.each(awks)('with %s, a listing shows each change, and little else is sent', async (awk) => {
  const [host, path] = [hostWith(awk), scratch()];
  const at = (name) => join(path, name);
  const write = (name, text = '', time = 1_700_000_000) => (
    writeFileSync(at(name), text), utimesSync(at(name), time, time)
  );
  const reader = new FolderReader(host, host);
  /** Gives the bytes that it took. */
  async function look() {
    host.bytes = 0;
    const entries = await reader.list({ path, isHere: false });
    const truth = readdirSync(path, { recursive: true }).flatMap((name) => {
      const stats = statSync(at(name));
      return stats.isFile() ? `${name} ${stats.size} ${stats.mtimeMs}` : [];
    });
    expect([...entries].map(([name, { bytes, changedAt }]) => `${name} ${bytes} ${changedAt}`).sort()).toEqual(
      truth.sort(),
    );
    return host.bytes;
  }
  await look();
  mkdirSync(at('odd\n'));
  for (const name of ['odd\n/1 0002\n', "é's 100%s \\n", '9'.repeat(200), 'same']) write(name);
  for (let i = 0; i < 600; i++) write(`job${i}.log`);
  const whole = await look();
  expect(await look()).toBeLessThan(10);

  const changes = [
    () => write('job1.log', 'grown within the same second'),
    () => write('job2.log', '', 1_000_000_000),
    () => write('from a node whose clock is behind', '', 1),
    () => rmSync(at('job3.log')),
    () => renameSync(at('job4.log'), at('job4000.log')),
  ];
  for (const change of changes) {
    change();
    expect(await look()).toBeLessThan(whole / 20);
  }

  write('job5.log', 'told in an answer that is lost');
  host.losesAnswer = true;
  await expect(look()).rejects.toThrow('lost');
  host.losesAnswer = false;
  expect(await look()).toBeLessThan(whole / 20);

  // No number and no length changes, so only the checksum shows it.
  renameSync(at('same'), at('sane'));
  await look();
  for (const name of readdirSync(path)) rmSync(at(name), { recursive: true });
  await look();
});

test.each(awks)("with %s, accounting's answer begins at the first second that has news", async (awk) => {
  const host = hostWith(awk);
  const start = 1_800_000_000;
  const row = (id, end, state = 'COMPLETED', name = 'fit') =>
    `${id}|${id}|${state}|0:0|${start}|${start}|${end === null ? 'Unknown' : start + end}|1|1|1|1G|5M|00:01|n1|${name}\n`;
  const job = (id, end, ...rest) => row(id, end, ...rest) + row(`${id}.batch`, end && end - 1);
  const rows = [job(1, 10, 'COMPLETED', 'two\n3|4|lines'), job(2, 30), job(3, null, 'RUNNING'), job(4, 20), job(5, 10)];
  let known = new Map();
  async function ask(wanted = Infinity, since = 0) {
    const news = newsSince(1000 * (start + since), 1000 * (start + wanted), known);
    const all = `JobID|JobIDRaw|State\n${rows.join('')}`;
    const { text, tally } = news.read((await host.run(news.filter, { input: Buffer.from(all) })).stdout.toString());
    known = tally;
    const records = parseAccounting(text);
    expect(parseAccounting(all)).toEqual(expect.arrayContaining(records));
    return records.map(({ id }) => id).join();
  }
  expect([await ask(), await ask(), await ask(20)]).toEqual(['1,2,3,4,5', '3', '2,3,4']);
  // Written late: a job in a second that had others, one in a second of its own, and a step.
  rows.push(job(6, 20));
  expect([await ask(), await ask()]).toEqual(['2,3,4,6', '3']);
  rows.push(job(7, 25));
  expect([await ask(Infinity, 5), await ask(Infinity, 7)]).toEqual(['2,3,7', '3']);
  rows[1] += row('2.0', 29, 'OUT_OF_MEMORY');
  expect([await ask(), await ask()]).toEqual(['2,3', '3']);
  // One that ended just before a window is news to the next that reaches back to it.
  rows.push(job(8, 25));
  expect([await ask(Infinity, 25.5), await ask()]).toEqual(['3', '2,3,7,8']);
  // The start before a requeue has been told already, and comes again with the last.
  rows.push(job(9, 12, 'REQUEUED'));
  await ask();
  rows.push(job(9, 40));
  expect(await ask()).toBe('3,9');
});
