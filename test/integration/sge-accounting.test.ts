import { mkdirSync, utimesSync, writeFileSync } from 'node:fs';
import { userInfo } from 'node:os';
import { expect, test } from 'vitest';
import { accountingScript } from '../../server/schedulers/sge/accounting';
import { runProgram } from '../support/programs';
import { scratch } from '../support/readers';

test('qacct is given the end of a large file, with every record of the time that is asked for', () => {
  const root = scratch();
  const file = `${root}/default/common/accounting`;
  const now = Math.floor(Date.now() / 1000);
  const count = 40_000;
  // One job ends each second, and every tenth is the user's.
  const record = (id) =>
    `q:n:g:${id % 10 === 0 ? userInfo().username : 'other'}:${'x'.repeat(150)}:${id}:a:0:0:0:${now - count + id}:0\n`;
  mkdirSync(`${root}/default/common`, { recursive: true });
  writeFileSync(file, Array.from({ length: count }, (_, i) => record(i + 1)).join(''));
  function given(secondsBack) {
    const since = 1000 * (now - secondsBack);
    const qacct = 'qacct() { [ "$5" = -f ] && cut -s -d: -f6 "$6" || echo whole; }';
    const script = `SGE_ROOT=${root} SGE_CELL=; ${qacct}\n${accountingScript({ startedAfter: since, endedAfter: since })}`;
    return runProgram('bash', ['-c', script], { encoding: 'utf8' }).trim().split('\n');
  }
  for (const secondsBack of [60, 10_000]) {
    const ids = given(secondsBack).map(Number);
    expect(ids.filter((id) => id > count - secondsBack)).toHaveLength(secondsBack / 10);
    expect(ids[0]).toBeGreaterThan(count / 3);
  }
  expect(given(count)).toEqual(['whole']);
  utimesSync(file, 0, 0);
  expect(given(60)).toEqual(['whole']);
});
