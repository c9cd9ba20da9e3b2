/** What a relay needs of every scheduler. `adapterOf` gives the cluster's settings, its connection and its scheduler. */
import { existsSync } from 'node:fs';
import { expect, test } from 'vitest';
import { upload } from '../../server/hosts/upload';
import { noResources } from '../../server/model/run/run';
import { quote } from '../../server/model/text';
import { jobScript } from '../../server/schedulers/job-script';
import { keepsNoEndings } from '../../server/schedulers/relay-commands';
import { closing } from './fixtures';
import { linesOf } from './lab';
import { lastVerdicts, relayFunctions, tasksListed } from './relay-commands';
import { until } from './until';

export function relayContract(start, adapterOf) {
  test("a relay's jobs wait for others and for their time, submit from a node, and are mailed about", async () => {
    const started = await start();
    const { config, cluster, scheduler } = await adapterOf(started);
    const { relay } = scheduler;
    const top = `${config.workdir}/relay`;
    const prefix = `relay${Date.now()}`;
    const since = Math.floor(cluster.host.now() / 1000);
    const within = (job, command) => `cd ${quote(`${top}/${job}`)} && . ./commands.sh && relay_${command}`;
    const call = (job, command) => cluster.host.runLoggedIn(within(job, command));
    async function must(job, command) {
      const { code, stdout, stderr } = await call(job, command);
      expect(code, `${command}: ${stderr}`).toBe(0);
      return stdout;
    }
    async function stage(job, shape, script) {
      const request = { name: `${prefix}-${job}`, size: 1, throttle: null, resources: noResources, ...shape };
      const { lines, task } = jobScript(scheduler, request, `${top}/${job}`, null);
      await upload(cluster.host, `${top}/${job}`, [
        { to: 'job.sh', text: ['#!/bin/bash', ...lines, `task=${task}; cd ${quote(top)}`, script, ''].join('\n') },
        { to: 'array.json', text: JSON.stringify(request) },
        { to: 'commands.sh', text: relayFunctions(relay, request) },
      ]);
    }
    const listed = async () => tasksListed(await must('chunks', 'list')).filter((line) => line.includes(prefix));
    const idOf = (lines, job) => quote(lines.find((line) => line.includes(`-${job} `)).split(' ')[0]);
    const events = () => linesOf(`${top}/events`);

    const own = { plain: !relay.dependentIsArray };
    const chunk = 'touch began$task; until [ -e go ]; do sleep 0.1; done; echo chunk >>events; exit $((task - 1))';
    await stage('chunks', { size: 2, throttle: 1 }, chunk);
    await stage('timer', own, 'echo timer >>events');
    await stage('mail', own, 'true');
    await stage('last', own, 'echo last >>events');
    await stage(
      'after',
      own,
      `echo after >>events; ${config.setup}\nexport STAND_IN_SPEED=100\n${within('last', 'submitLater 1')}`,
    );
    closing({
      async close() {
        for (const line of await listed()) await call('chunks', `cancel ${quote(line.split(' ')[0])}`);
      },
    });

    // This machine has no scheduler to do it.
    const mail = started.site && { to: 'me@example.invalid', name: `m${Date.now()}.3_failed-`.padEnd(200, 'x') };
    if (mail) await must('mail', `mail ${mail.to} ${mail.name} text`);
    await must('chunks', 'submit');
    await must('timer', 'submitLater 3600');
    await until(() => existsSync(`${top}/began1`));
    const first = await until(listed, (lines) => lines.some((line) => line.endsWith('started')));
    expect(first.map((line) => line.replace(/^\S+ \w+-/, '')).sort()).toEqual([
      'chunks 1 started',
      'chunks 2 waiting',
      'timer 1 waiting',
    ]);
    const [chunks, timer] = [idOf(first, 'chunks'), idOf(first, 'timer')];
    await must('timer', `cancel ${timer}`);
    await must('after', `submitAfter ${chunks} ${timer}`);
    await must('chunks', `setThrottle ${chunks} 2`);
    await until(() => existsSync(`${top}/began2`));

    // From here on the jobs are on their own.
    await upload(cluster.host, top, [{ to: 'go', text: '' }]);
    expect(await until(events, (seen) => seen.includes('last'))).toEqual(['chunk', 'chunk', 'after', 'last']);

    if (mail)
      await until(() =>
        started.site.mails().some(({ to, name }) => to === mail.to && name.startsWith(mail.name.slice(0, 100))),
      );

    const endings = () => call('chunks', `endings ${since} ${prefix}-chunks ${prefix}-none`);
    const { code, stdout } = await until(endings, (answer) => Object.keys(lastVerdicts(answer.stdout)).length >= 2);
    expect([0, keepsNoEndings]).toContain(code);
    expect(lastVerdicts(stdout)).toEqual({ [`${prefix}-chunks 1`]: 'exited', [`${prefix}-chunks 2`]: 'exited' });
    await must('timer', `cancel ${timer}`);
    await until(listed, (lines) => lines.length === 0);
  });
}
