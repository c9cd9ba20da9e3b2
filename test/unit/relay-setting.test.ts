import { mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { readConfig, saveCluster } from '../../server/formats/config-file';
import { saveRelay, typedEverySeconds } from '../../server/formats/relay-setting';
import { describeRelayCost } from '../../server/model/cluster/relay';
import { describeAway, wantsRelay } from '../../server/model/run/away';
import { homeAt } from '../../server/system/paths';

const schedulers = ['slurm', 'local'];

function configured(text) {
  const home = homeAt(mkdtempSync(join(tmpdir(), 'chunkwatch-relay-')));
  onTestFinished(() => rmSync(home.root, { recursive: true }));
  writeFileSync(home.config, text);
  return {
    home,
    text: () => readFileSync(home.config, 'utf8'),
    save: (setting, name = 'north') => saveRelay(home, schedulers, name, setting),
    read: (name = 'north') => readConfig(home, schedulers).find((cluster) => cluster.name === name),
  };
}

const typed = `# Mine
clusters:
  north:
    ssh: me@north # through the VPN
    relay:
      # They bill 15 minutes a job.
      every: never # ask Ann
      resources: { queue: short }
`;

test('comments and resources outlast a new timer, the form, and turning the relay off and on', () => {
  const { home, text, save, read } = configured(typed);
  save({ enabled: true, every: '2h' });
  expect(text()).toBe(typed.replace('never', '2h'));
  saveCluster(home, schedulers, 'north', { ssh: 'me@north', port: '' });
  expect(text()).toBe(typed.replace('never', '2h'));
  save({ enabled: false });
  expect(read().relay).toBeNull();
  expect(typedEverySeconds(home, 'north')).toBe(7200);
  save({ enabled: true });
  expect(read().relay).toMatchObject({ everyMs: 7_200_000, resources: { queue: 'short' } });
  expect(text()).toContain(typed.replace('never', '2h'));
});

test('a plain true or false stays plain, and keeps its comment when it gains a timer', () => {
  const { text, save, read } = configured('clusters:\n  north:\n    relay: false # not yet\n');
  save({ enabled: true });
  expect(text()).toContain('relay: true # not yet');
  save({ enabled: true, every: 'never' });
  expect(text()).toContain('relay: { every: never } # not yet');
  expect(read().relay.everyMs).toBeNull();
});

test('a timer that is no duration leaves the file as it was', () => {
  const { text, save } = configured(typed);
  expect(() => save({ enabled: true, every: '30' })).toThrow(/^relay.every: .*give it a unit/);
  expect(text()).toBe(typed);
});

test('a cluster or a relay that is an alias keeps its settings, and its original is left alone', () => {
  const { home, save, read } = configured(
    'clusters:\n  north: &north\n    ssh: me@north\n    relay: &relay { every: 1h }\n  south: *north\n  west: { relay: *relay }\n',
  );
  expect(typedEverySeconds(home, 'south')).toBe(3600);
  save({ enabled: false }, 'south');
  save({ enabled: true, every: '2h' }, 'west');
  expect(read('south')).toMatchObject({ ssh: { destination: 'me@north' }, relay: null });
  expect([read('north').relay.everyMs, read('west').relay.everyMs]).toEqual([3_600_000, 7_200_000]);
});

test.each([
  [1800, '48 timer jobs a day (one every 30 min)'],
  [86_400, '1 timer job a day'],
  [3 * 86_400, 'a timer job every 3 d'],
  [null, 'no timer jobs'],
])('a timer of %s s costs %s', (everySeconds, cost) => {
  expect(describeRelayCost(everySeconds)).toContain(cost);
});

test.each([
  [true, [], 'the relay carries this run on.', false],
  [true, ['fetching outputs'], 'carries this run on; only fetching outputs would wait.', false],
  [false, [], 'this run ends by itself', false],
  [false, ['fetching outputs'], 'but fetching outputs would wait.', false],
  [false, ['its start after prep'], 'but its start after prep would wait.', false],
  [false, ['later steps', 'mergeTo'], 'but later steps and mergeTo would wait.', true],
])('a run with goesOn %s, of which %j waits, says so', (goesOn, waits, said, isOffered) => {
  const away = { goesOn, waits, problem: null };
  expect(describeAway(away, 'north')).toContain(said);
  expect(wantsRelay(away)).toBe(isOffered);
});
