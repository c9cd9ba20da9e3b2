import { readdirSync, readFileSync } from 'node:fs';
import { expect, test } from 'vitest';
import { styledText } from '../../components/chunk/logText';
import { e3smFigures, parseE3smIo } from '../../server/formats/e3sm-io';
import { withLogMetrics } from '../../server/formats/log-metrics';
import { forecast } from '../../server/model/analysis/forecast';
import { detailOf } from '../../server/model/analysis/metrics';
import { fixture } from '../support/readers';

const sample = (name) => readFileSync(fixture('e3sm-io', name), 'utf8');

test.each(readdirSync(fixture('e3sm-io')).filter((name) => name.endsWith('.txt')))('E3SM-IO %s', (name) => {
  const { blocks } = JSON.parse(sample(name.replace('.txt', '.expected.json')));
  expect(parseE3smIo(sample(name))).toEqual(
    blocks.map(({ file, seconds, amountMiB, requests, flushCalls, bandwidthMiBps }) => ({
      ...{
        file,
        seconds,
        mebibytes: amountMiB.total,
        requests: requests.total,
        flushes: flushCalls,
        bandwidth: bandwidthMiBps.openToClose,
      },
    })),
  );
});

test('the older layouts give maxima only, and a chunk sums them over its files', () => {
  const oldest =
    'History output file = a.nc\nMax Time of ncmpi_wait_all  = 2.0 sec\nMax Time of TOTAL = 4.0 sec\nTotal write amount = 30.00 MiB = 0.03 GiB\n';
  const older =
    'History output file = b.nc\nMax Time of write flushing = 0.5 sec\nMax end-to-end time = 1.0 sec\nTotal write amount = 20.00 MiB = 0.02 GiB\n';
  expect(e3smFigures(parseE3smIo(oldest + older))).toMatchObject({
    phases: { flush: 2.5 },
    metrics: { 'endToEnd (s)': 5, 'bandwidth (MiB/s)': 10, '1 a.nc/flush max': 2, '2 b.nc/flush max': 0.5 },
  });
});

test("each file's own figures are details, and no other name with a slash is", () => {
  for (const name of readdirSync(fixture('e3sm-io')).filter((name) => name.endsWith('.txt'))) {
    for (const metric of Object.keys(e3smFigures(parseE3smIo(sample(name))).metrics))
      expect(detailOf(metric) !== null, metric).toBe(/^\d/.test(metric));
  }
  expect(detailOf('2 h0 (copy).nc/flush max')).toEqual(['2 h0 (copy).nc', 'flush max']);
  expect(['val/loss', 'MiB/s', 'rate (MiB/s)', 'io/requests', '1 epoch/loss'].filter(detailOf)).toEqual([]);
});

test("a user's patterns sum phases, take the last value, and cannot hang", () => {
  const metrics = {
    phases: [['load', 'load (\\S+)s']],
    values: [
      ['loss', 'loss=(.+)$'],
      ['never', '^((a+)+)b'],
    ],
  };
  const log = `load 1.5s\r\nloss=9\r\n\u001b[1mload 2s\u001b[0m\r\nloss=2e-3\r\n${'a'.repeat(60)}`;
  expect(withLogMetrics({ phases: { run: 10 }, metrics: {} }, metrics, log)).toEqual({
    phases: { run: 6.5, load: 3.5 },
    metrics: { loss: 0.002 },
  });
});

test('a forecast of even chunks is exact, and one with too little to go on is not given', () => {
  const wave = (start, end) => Array(4).fill({ start, end });
  const stints = [...wave(0, 100), ...wave(100, 200), ...wave(200, null)];
  expect(forecast(stints, 8, 230)).toMatchObject({ seconds: 270 });
  expect(forecast(stints.slice(4), 8, 230)).toBe(null);
  expect(forecast([...wave(0, 1), ...wave(0, 2), ...Array(20).fill({ start: 0, end: null })], 8, 500)).toBe(null);
});

test('colours in a log span lines, and end where they are reset', () => {
  const { text, tints } = styledText('a \u001b[1;31mb\nc\u001b[0m d \u001b[38;2;1;2;3me\u001b[m');
  expect(tints.map(({ from, to, colour }) => `${text.slice(from, to)} ${colour}`)).toEqual([
    'b #ff8a7a',
    'c #ff8a7a',
    'e rgb(1,2,3)',
  ]);
});
