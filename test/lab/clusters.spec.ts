import { expect } from '@playwright/test';
import { Dashboard, waitFor } from '../support/dashboard';
import { onLab, Site } from '../support/lab';
import { button, expectAccessible, test } from '../support/page';
import { askingSshd, newAccount } from '../support/sshd';
import { until } from '../support/until';

const byHand = {
  slurm: (name, flags) => `sbatch -J ${name} ${flags ? '-a 1-3%1' : ''} job.sh`,
  sge: (name, flags) => `qsub -cwd -j y -N ${name} ${flags ? '-t 1-3 -tc 1' : ''} job.sh`,
};

for (const scheduler of ['slurm', 'sge']) {
  test(`jobs that were submitted by hand to ${scheduler} are held, released and killed by a click`, async ({
    page,
    closing,
  }) => {
    const site = closing(new Site(scheduler));
    const app = closing(new Dashboard({ lab: site.cluster() }));
    const [one, array] = ['one', 'array'].map((kind) => `${kind}_${site.folder.slice(-6)}`);
    await page.goto(await app.address('/jobs'));
    await page.getByLabel('Search jobs').fill(site.folder.slice(-6));
    onLab(
      `cd ${site.folder}; printf '#!/bin/bash\necho "<b>hello</b>"; sleep 200\n' >job.sh; ${byHand[scheduler](one, false)}; ${byHand[scheduler](array, true)}`,
    );
    const row = (name) => page.getByRole('row').filter({ hasText: name });

    await expect(row(array)).toContainText('1 running, 2 queued');
    await button(row(array), 'Hold').click();
    await expect(row(array)).toContainText('1 running, 2 held');
    await button(row(array), 'Release').click();
    await expect(row(array)).toContainText('1 running, 2 queued');
    await row(one).getByRole('button', { name: one }).click();
    await expect(page.getByRole('log')).toHaveText('<b>hello</b>');
    await expectAccessible(page);
    await page.keyboard.press('Escape');

    await page.getByLabel('Select every job that matches').check();
    await button(page.getByRole('group', { name: 'Selection actions' }), 'Kill').click();
    await button(page, 'Kill 4 jobs').click();
    await expect(button(page, '4 killed')).toBeVisible();
    expect(onLab(scheduler === 'slurm' ? 'squeue -o %j' : 'qstat -r')).not.toContain(site.folder.slice(-6));
    await button(row(array), 'Grid').click();
    await expect(page.getByRole('heading', { level: 1 })).toHaveText(array);
    await expect(button(page, '3 killed')).toBeVisible();
  });
}

for (const transport of ['ssh2', 'openssh']) {
  test(`a host key and a keyboard-interactive login are answered in the page, with ${transport}`, async ({
    page,
    closing,
  }) => {
    const account = closing(newAccount());
    const sshd = closing(await askingSshd(account, 'PubkeyAuthentication no'));
    const app = closing(new Dashboard());
    app.configure({
      north: { ssh: account.ssh, port: sshd.port, knownHosts: app.write('known_hosts', ''), transport },
    });
    await page.goto(await app.address('/clusters'));
    const [card, dialog] = [page.getByRole('region', { name: 'north' }), page.getByRole('dialog')];
    await button(card, 'Log in').click();
    await expect(dialog).toContainText('SHA256:');
    await button(dialog, 'Trust this key').click();
    await dialog.getByLabel(/Password/).fill(account.password);
    await expectAccessible(page);
    await page.keyboard.press('Enter');
    await expect(card).toContainText(/connected.*Slurm.*of 32/);
    await button(card, 'Check').click();
    const findings = card.getByRole('list', { name: 'Findings' }).getByRole('listitem');
    await expect(findings).toHaveCount(7);
    await expect(findings.filter({ hasText: '"mergeTo"' })).toHaveCount(1);
    await expectAccessible(page);
  });
}

test('20 runs and 5 tabs share one listing per poll', async ({ context, closing }) => {
  const site = closing(new Site('slurm'));
  const app = closing(new Dashboard({ lab: site.cluster({ poll: '2s' }) }));
  const file = app.write(
    'run.yaml',
    JSON.stringify({ name: 'many', cluster: 'lab', command: waitFor('go').replace('0.25', '5') }),
  );
  const ids = [(await app.json('submit', file)).id];
  while (ids.length < 20) ids.push((await app.api('/runs', { file })).id);
  for (const path of ['/', '/jobs', '/clusters', `/runs/${ids[0]}`, `/runs/${ids[1]}`])
    await (await context.newPage()).goto(await app.address(path));
  await until(
    () => app.api('/runs'),
    (runs) => runs.every(({ counts }) => counts.waiting === 0),
  );

  const listings = () => site.calls('squeue').filter((call) => call.includes('-t all -O')).length;
  const [began, before] = [Date.now(), listings()];
  await app.polls(5, 'lab');
  const made = listings() - before;
  expect(made).toBeGreaterThanOrEqual(4);
  expect(made).toBeLessThanOrEqual((Date.now() - began) / 2000 + 1);
});
