// What a chunk's outputs hold, wherever they lie by now.
import { copyFileSync, readFileSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { crc32 } from 'node:zlib';
import { afterAll, beforeAll, expect, test } from 'vitest';
import { pictureType } from '../../server/formats/pictures';
import { Dashboard } from '../support/dashboard';
import { drawPictures } from '../support/pictures';

const app = new Dashboard({ local: { slots: 8, poll: '300ms', filePoll: '200ms', fileLatency: '1ms' } });
beforeAll(() => drawPictures(app.folder, 'red', 'blue'));
afterAll(() => app.close());

const file = (name) => readFileSync(join(app.folder, name));
const picture = (name, type) => ({ kind: 'picture', type, data: file(name).toString('base64') });

test('a picture is known by its content, and one that is cut, spoilt or huge says so', () => {
  const [png, jpg, svg] = ['red.png', 'red.jpg', 'red.svg'].map(file);
  const asMatplotlib = Buffer.from(
    '<?xml version="1.0"?>\n<!DOCTYPE svg PUBLIC "-//W3C//DTD SVG 1.1//EN"\n  "http://www.w3.org/Graphics/SVG/1.1/DTD/svg11.dtd">\n<!-- <by> hand -->\n<svg/>',
  );
  expect([png, jpg, svg, asMatplotlib].map(pictureType).join()).toBe(
    'image/png,image/jpeg,image/svg+xml,image/svg+xml',
  );
  for (const whole of [png, jpg])
    for (let length = 8; length < whole.length; length += 97)
      expect(() => pictureType(whole.subarray(0, length))).toThrow('is cut short');
  expect(() => pictureType(Buffer.from(png).fill(0, 1000, 1010))).toThrow('a checksum in it is wrong');
  expect(() => pictureType(Buffer.from('<!doctype html><html><svg/></html>'))).toThrow('is not a PNG, JPEG or SVG');
  expect(() => pictureType(Buffer.concat([svg, Buffer.alloc(2 ** 22, ' ')]))).toThrow('an SVG is shown up to 4 MB');

  const [widePng, wideJpg] = [Buffer.from(png), Buffer.from(jpg)];
  widePng.writeUInt32BE(1e6, 16);
  widePng.writeUInt32BE(crc32(widePng.subarray(12, 29)), 29);
  expect(() => pictureType(widePng)).toThrow('has 1000000 × 300 pixels, and a picture is shown up to 64 million');
  wideJpg.writeUInt32BE(0x4000_8000, jpg.indexOf('ffc0', 'hex') + 5);
  expect(() => pictureType(wideJpg)).toThrow('has 32768 × 16384 pixels');
});

test("a step's outputs are read on the cluster, here, in their result, and after an adoption", async () => {
  const id = await app.submit({
    name: 'drawn',
    axes: { colour: ['red', 'blue'] },
    fetch: 'later',
    steps: {
      draw: {
        command: `cd "$CHUNK_OUT"; cp "${app.folder}/$CHUNK_COLOUR".{png,svg} .; mv *.png a.png; mv *.svg a.svg
echo '{"fit": {"r2": 0.50}}' >a.json; printf 'é\\n%.0s' {1..30000} >a.txt; gzip -c a.txt >a.gz`,
        outputs: {
          plot: { file: 'a.png', as: '{colour}.png' },
          kept: { file: 'a.svg', keep: "~/it's kept/{colour}.svg" },
          ...{ scores: 'a.json', notes: 'a.txt', packed: 'a.gz' },
        },
      },
      other: { command: 'true' },
    },
  });
  const run = await app.rested(id);
  expect(run.steps.map(({ pictures }) => pictures)).toEqual([['plot', 'kept'], []]);
  const step = encodeURIComponent(run.steps[0].id);
  const content = (name, chunk = 1) => app.api(`/runs/${step}/chunks/${chunk}/outputs/${name}`);
  const red = picture('red.png', 'image/png');

  expect([run.collection.fetched, await content('plot')]).toEqual([0, red]);
  expect(await content('kept', 2)).toEqual(picture('blue.svg', 'image/svg+xml'));
  expect(await content('scores')).toMatchObject({ text: '{\n  "fit": {\n    "r2": 0.50\n  }\n}' });
  expect(await content('notes')).toEqual({
    kind: 'text',
    text: 'é\n'.repeat(21_845),
    shownBytes: 65_535,
    bytes: 90_000,
  });
  expect(await content('packed')).toMatchObject({ reason: 'binary' });
  await expect(content('other')).rejects.toThrow('has no output "other"');
  await expect(content('plot', 3)).rejects.toThrow('no chunk 3');

  await app.json('remove', id);
  await app.json('adopt', run.folder);
  await app.rested(id);
  expect(await content('plot')).toEqual(red);

  // A copy that is no longer the job's own is passed over.
  const out = join(app.folder, 'results');
  await app.json('collect', id, '--out', out);
  const localPlot = async () => (await app.api(`/runs/${step}/chunks/1`)).files[0].local;
  copyFileSync(join(app.folder, 'blue.png'), await localPlot());
  expect(await content('plot')).toEqual(red);

  await app.json('collect', id, '--out', out, '--remove');
  expect([await localPlot(), await content('plot')]).toEqual([join(out, 'plot/red.png'), red]);
  expect(readFileSync(join(out, 'scores.csv'), 'utf8')).toBe('colour,fit.r2\nred,0.50\nblue,0.50\n');

  rmSync(join(out, 'plot/red.png'));
  rmSync(join(app.folder, "it's kept/red.svg"));
  for (const name of ['plot', 'kept'])
    expect((await content(name)).why).toMatch(/red\.\w+ has been moved, changed or deleted/);
  await expect(app.api(`/runs/${step}/outputs/plot/link`, {})).rejects.toThrow(
    /Nothing was downloaded: .*plot has been moved or changed since the merge. Its chunks were deleted/,
  );
});
