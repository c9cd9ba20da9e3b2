import { symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { afterAll, beforeAll, expect, test } from 'vitest';
import { Dashboard } from '../support/dashboard';

const app = new Dashboard();
beforeAll(() => app.address());
afterAll(() => app.close());

const list = (path, cluster?) => app.api('/folder', { path, cluster });
const names = ({ entries }) => entries.map(({ name, isFolder }) => (isFolder ? `${name}/` : name));

test('a folder is listed whatever its names, with folders first', async () => {
  const folder = `it's "$(odd)" *\n`;
  const files = ['-n', '.hidden', '[a]*', 'a\nb', 'job2', 'job10', 'ü \\ '];
  for (const name of [...files, 'sub/x']) app.write(join(folder, name), '');
  symlinkSync('sub', join(app.folder, folder, 'to sub'));
  const listing = await list(`~/${folder}`, 'local');
  expect(listing).toMatchObject({ folder: join(app.folder, folder), file: null, startsWith: '', isCut: false });
  expect(names(listing)).toEqual(['sub/', 'to sub/', ...files]);
  expect(names(await list(`${folder}/[a`))).toEqual(['[a]*']);
  expect(await list(`${folder}/a\nb`)).toMatchObject({ folder: listing.folder, file: 'a\nb' });
  expect((await list(`${folder}/to sub/..`)).folder).toBe(listing.folder);
  for (const home of ['~', '~/', '']) expect((await list(home)).folder).toBe(app.folder);
  expect((await list('/')).folder).toBe('/');
});

test('a long listing is cut, and the start of a name finds the rest', async () => {
  for (let i = 0; i < 2001; i++) app.write(`many/f${i}`, '');
  const { entries, isCut } = await list('many');
  expect([entries.length, isCut]).toEqual([2000, true]);
  app.write('many/run.sh', '');
  expect(await list('many/ru')).toMatchObject({ startsWith: 'ru', entries: [{ name: 'run.sh' }], isCut: false });
});

test('what cannot be listed is said', async () => {
  await expect(list('~/nothing')).rejects.toThrow('There is no file or folder ~/nothing on this machine.');
  await expect(list('/no/such/', 'local')).rejects.toThrow('/no/such/ on local cannot be read: No such file');
  await expect(list('~', 'north')).rejects.toThrow('north');
  await expect(list('a\0b')).rejects.toThrow('NUL');
});
