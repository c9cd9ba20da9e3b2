import { appendFileSync, mkdirSync, readFileSync, statSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { expect, test } from 'vitest';
import { Host } from '../../server/hosts/host';
import { linkToThisMachine } from '../../server/hosts/this-machine';
import { parseReport } from '../../server/sources/native/report';
import { StatusReader } from '../../server/sources/native/status-reader';
import { closing } from '../support/fixtures';
import { runProgram } from '../support/programs';
import { scratch } from '../support/readers';

const wrapper = readFileSync(join(import.meta.dirname, '../../server/sources/native/wrapper/exports.sh'), 'utf8');
const phaseFunction = /^chunkwatch_clock\(\).*?^}/ms.exec(wrapper)[0];
// What frames an answer, and the line that is read again.
const overhead = 300;

/** A status file, and a reader whose link counts what the host sends. */
function watchedFile() {
  const folder = scratch();
  const path = join(folder, '_chunkwatch/status/0/1.1');
  mkdirSync(dirname(path), { recursive: true });
  writeFileSync(path, 'claim 7\nstart 1700000000.0 node1\n');
  let received = 0;
  const link = linkToThisMachine();
  const open = async (command) => {
    const channel = await link.open(command);
    channel.output.on('data', (data) => (received += data.length));
    return channel;
  };
  const reader = new StatusReader(closing(new Host(async () => ({ ...link, open }), '')), folder);
  return {
    path,
    callPhase(times, name) {
      const script = `${phaseFunction}\nfor ((i = 0; i < ${times}; i++)); do phase "${name} $((i % 7))"; done`;
      runProgram('bash', ['-c', script], { env: { ...process.env, CHUNKWATCH_STATUS: path } });
    },
    /** Checks the report against a whole reading, and gives how many bytes came. */
    async look(isKnown = true) {
      received = 0;
      const reports = await (isKnown
        ? reader.read([{ chunk: 1, array: 1, task: 1 }], [])
        : reader.read([], [{ array: 1, chunks: [[1, 1]] }]));
      expect(reports.get(1)).toEqual(parseReport(readFileSync(path, 'utf8').split('\n').slice(0, -1)));
      return received;
    },
  };
}

test('of a long status file, only what was appended is read, and the report is that of the whole', async () => {
  const { path, callPhase, look } = watchedFile();
  callPhase(50_000, 'étape 計算');
  const { size } = statSync(path);
  expect(await look(false)).toBeGreaterThan(size);
  expect(await look()).toBeLessThan(overhead);
  callPhase(100, 'später');
  expect(await look()).toBeLessThan(statSync(path).size - size + overhead);

  // It is cut within a character.
  const line = Buffer.from('phase 1900000000.5 計算\n');
  for (const half of [line.subarray(0, -3), line.subarray(-3)]) {
    appendFileSync(path, half);
    expect(await look()).toBeLessThan(overhead);
  }
});

test('a status file that was replaced is read anew, be it longer or shorter', async () => {
  const { path, callPhase, look } = watchedFile();
  for (const times of [200, 400, 100, 0]) {
    writeFileSync(path, `claim ${times}\nstart 1700000000.0 node${times}\n`);
    callPhase(times, 'étape');
    await look();
    expect(await look()).toBeLessThan(overhead);
  }
});
