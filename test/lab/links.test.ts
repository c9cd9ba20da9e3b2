// One SSH link under load, and one that goes silent.
import { once } from 'node:events';
import { describe, expect, test } from 'vitest';
import { waitFor } from '../support/dashboard';
import { closing, labDashboard, states } from '../support/fixtures';
import { lab } from '../support/machine.js';
import { knownAt, startRelay, startSshd } from '../support/sshd';
import { until } from '../support/until';

const hello = { name: 'hello', cluster: 'lab' };
const transports = ['ssh2', 'openssh'];

describe.each(transports)('with %s', (transport) => {
  test.each([10, 1])('fifty outputs, a followed log, polls and a kill, with MaxSessions %i', async (sessions) => {
    const { app, site } = labDashboard('slurm');
    const sshd = closing(await startSshd({ settings: [`MaxSessions ${sessions}`] }));
    app.configure({ lab: site.cluster({ port: sshd.port, knownHosts: sshd.knownHosts, transport }) });
    const names = Array.from({ length: 10 }, (_, i) => `f${i}`);
    const id = await app.submit({
      ...hello,
      axes: { n: { count: 6 } },
      outputs: Object.fromEntries(names.map((name) => [name, { file: `${name}.bin` }])),
      command: `while [ $CHUNK_N = 1 ]; do echo talking; sleep 0.2; done\n${waitFor('go')}\nfor name in ${names.join(' ')}; do head -c 500000 /dev/urandom >"$CHUNK_OUT/$name.bin"; done`,
    });
    const following = app.spawn('logs', id, 1, '--follow');
    const exit = once(following, 'exit');
    await once(following.stdout, 'data');
    site.open(await app.run(id), 'go');
    await app.until(id, ({ counts }) => counts.done > 0);
    await app.json('kill', id, '--only', '1');
    expect(await exit).toEqual([0, null]);
    expect(await app.rested(id)).toMatchObject({ state: 'killed', collection: { fetched: 5, bytes: 50 * 500_000 } });
    expect(sshd.log().match(/Accepted publickey/g)).toHaveLength(1);
  });
});

// Each waits 40 s for its keep-alives to go unanswered.
describe.concurrent.each(transports)('with %s', (transport) => {
  test('a link that stops without closing is noticed, and the jobs keep their own times', async ({
    onTestFinished,
  }) => {
    const { app, site } = labDashboard('slurm', {}, onTestFinished);
    const relay = closing(await startRelay(lab.port), onTestFinished);
    app.configure({
      lab: site.cluster({ port: relay.port, knownHosts: app.write('known_hosts', knownAt(relay.port)), transport }),
    });
    const id = await app.submit({ ...hello, axes: { n: { count: 2 } }, command: waitFor('go') });
    const running = await app.until(id, ({ counts }) => counts.running === 2);
    relay.freeze();
    site.open(running, 'go');
    await until(() => site.liveJobs(id).length === 0);
    const goneAt = Date.now();
    const run = await app.rested(id);
    expect(states(run)).toEqual(['done', 'done']);
    for (const { attempts } of run.chunks) expect(Date.parse(attempts[0].endedAt)).toBeLessThan(goneAt);
  });
});
