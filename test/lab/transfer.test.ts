import { existsSync, readdirSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { closing, dashboard } from '../support/fixtures';
import { onLab, Site } from '../support/lab';
import { lab } from '../support/machine.js';
import { runProgram } from '../support/programs';
import { knownAt, startRelay } from '../support/sshd';
import { until } from '../support/until';

test('a link that drops during a copy leaves no file under its final name, and the copy goes on', async () => {
  const [site, relay, app] = [closing(new Site('sge')), closing(await startRelay(lab.port)), dashboard()];
  app.configure({ lab: site.cluster({ port: relay.port, knownHosts: app.write('known', knownAt(relay.port)) }) });
  const id = await app.submit({
    name: 'copy',
    cluster: 'lab',
    outputs: { big: 'big.bin' },
    command: 'head -c 150M /dev/urandom | tee "$CHUNK_OUT/big.bin" | md5sum >sum',
  });
  const file = join(app.home, 'outputs', id, 'chunks/big/1.bin');
  await until(() => existsSync(`${file}.part`));
  relay.freeze();
  expect(readdirSync(join(file, '..'))).toEqual(['1.bin.part']);
  relay.cut();
  const run = await app.rested(id);
  expect(runProgram('md5sum', [file], { encoding: 'utf8' }).slice(0, 32)).toBe(
    onLab(`cat ${run.folder}/sum`).slice(0, 32),
  );
});
