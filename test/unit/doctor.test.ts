import { describe, expect, test } from 'vitest';
import { findingsOf } from '../../server/engine/doctor/findings';
import { probeFile } from '../../server/engine/doctor/probe';
import { readConfig } from '../../server/formats/config-file';
import { readRunFile } from '../../server/formats/run-file';
import { judge } from '../../server/model/attempt/judge';
import { schedulerNames } from '../../server/schedulers';
import { trialIsLeft } from '../../server/schedulers/scheduler';
import { parseReport } from '../../server/sources/native/report';
import { homeAt } from '../../server/system/paths';

const request = 1300 * 1024 ** 2;
const configWith = (line = '') => readConfig(homeAt('/nowhere'), schedulerNames, `clusters:\n  north:\n    ${line}`)[0];
const specFor = (config) =>
  readRunFile({ file: null, folder: '/', text: probeFile(config, 'true') }, [config], 'north')[0].specs[0];
const exited = (exitCode) => ({ ending: { verdict: 'exited', exitCode, detail: `It exited with ${exitCode}.` } });
const failure = (cause, evidence = 'So it went.') => ({ state: 'failed', cause, evidence });

/** The job runs from second 1000 to 1002 of the login node's clock. */
function reportOf(told = {}, ahead = 0) {
  const metrics = { 'ahead-of-files': 0, 'cgroup-limit': request, 'submit-exit': 0, ...told };
  return parseReport([
    `start ${1000 + ahead} n1`,
    `phase ${1000.5 + ahead} run`,
    `phase ${1000.5 + ahead} probe`,
    ...Object.entries(metrics).map(([name, value]) => `told metric ${name} ${value}`),
    `end ${1002 + ahead} 0`,
  ]);
}
const appearing = (least, most) => ({ missedAt: 1000 * (1002 + least), seenAt: 1000 * (1002 + most) });

/** By check, as `result: message → setting`. */
function found(seen = {}) {
  const { config = configWith(), report = reportOf() } = seen;
  const findings = findingsOf({
    config,
    report,
    folder: '/work/abcdef',
    asked: specFor(config).resources,
    verdict: judge({ report }),
    errorLine: null,
    arrival: appearing(-4, 1),
    notBefore: 400_000,
    record: { ...exited(0), peakBytes: 5e6, memoryBytes: null },
    peakCountsCache: false,
    schedulerOutput: '',
    log: '',
    loginAheadOfFiles: 0,
    ...seen,
  });
  // What is advised must be taken as it stands.
  for (const { setting } of findings) expect(() => configWith(setting ?? '')).not.toThrow();
  return Object.fromEntries(findings.map((one) => [one.check, `${one.result}: ${one.message} → ${one.setting}`]));
}

test("the doctor's job asks for what the cluster's runs do, is never tried again, and gets no warning", () => {
  expect(specFor(configWith())).toMatchObject({
    resources: { memoryBytes: request, timeSeconds: 300 },
    retry: { memory: [], time: [], node: 0, exit: 0 },
    warnings: [],
  });
  expect(specFor(configWith('resources: {memoryHard: 500M, timeSoft: 1h, queue: q}')).resources).toMatchObject({
    memoryBytes: null,
    timeSeconds: null,
    queue: 'q',
  });
});

describe("the doctor's job finds", () => {
  const lost = failure('lost');
  test.each([
    ['file latency', {}, /^ok: .*within 1 s.* → fileLatency: 1m$/],
    ['file latency', { arrival: appearing(25, 30) }, /^ok: .*within 30 s.* → null$/],
    ['file latency', { arrival: appearing(70, 75) }, /^warning: .*over 1 min 10 s.* → fileLatency: 5m$/],
    ['file latency', { arrival: appearing(145, 150), verdict: lost }, /^failed: .* → fileLatency: 10m$/],
    ['file latency', { arrival: appearing(-600, 3600) }, /^warning: It was not measured/],
    ['file latency', { arrival: { missedAt: null, seenAt: 9e6 } }, /^warning: It was not measured/],
    ['file latency', { report: reportOf({ 'ahead-of-files': -90 }, -90) }, /^ok: .*within 1 s/],
    ['clock', { report: reportOf({ 'ahead-of-files': -90 }, -90) }, /^warning: It is 1 min 30 s behind/],
    ['clock', { report: reportOf({ 'ahead-of-files': 300 }), loginAheadOfFiles: 300 }, /^ok/],
    ['clock', { report: reportOf({}, 301) }, /^warning: It is 5 min ahead/],
    ['clock', { report: reportOf({}, -310), notBefore: 990_000 }, /^warning: It is 5 min behind/],
    ['memory limit', { report: reportOf({ 'address-limit-kb': request / 1024, 'cgroup-limit': '' }) }, /^ok: .*ulimit/],
    ['memory limit', { report: reportOf({ 'cgroup-limit': 2n ** 63n }) }, /^warning: .*no limit.* → template: /],
    ['memory limit', { report: reportOf({ 'cgroup-limit': 2 * 1024 ** 3 }) }, /^warning: .*a limit of 2 GB/],
    ['memory limit', { report: reportOf({ 'data-limit-kb': 256 * 1024 }) }, /^warning: .*a limit of 256 MB/],
    [
      'memory limit',
      { report: reportOf({ 'cgroup-limit': '' }), record: { memoryBytes: request } },
      /^warning: .*may watch.* → resources: /,
    ],
    ['memory accounting', { record: null, config: configWith('resources: {memory: 1G}') }, /no setting does more/],
    ['memory accounting', { record: null }, /^warning: .* → resources: \{memory: 2G\}$/],
    ['memory accounting', { peakCountsCache: true }, /^ok: .*page cache/],
    ['submitting', { report: reportOf({ 'submit-exit': 0 }) }, /^ok: .*"relay: true"/],
    ['submitting', { report: reportOf({ 'submit-exit': 0 }), config: configWith('relay: true') }, /^ok: .*relay needs/],
    ['submitting', { report: reportOf({ 'submit-exit': trialIsLeft }) }, /^warning: A job may submit, but/],
    ['submitting', { report: reportOf({ 'submit-exit': 127 }) }, /^warning: .* → setup: /],
    [
      'submitting',
      { report: reportOf({ 'submit-exit': 1 }), log: 'Welcome!\nThe scheduler answered:\nno submit host\n' },
      /^warning: A job may not submit: "no submit host".*retries, later steps.*will wait for chunkwatch/,
    ],
  ])('%s, case %#', (check, seen, finding) => expect(found(seen)[check]).toMatch(finding));

  const silent = { report: null, arrival: null, schedulerOutput: null, verdict: failure('start'), record: exited(1) };
  const begun = parseReport(['start 1000 n1']);
  test.each([
    [{}, 'work folder', /does not see \/work,.*So it went/],
    [{ schedulerOutput: 'bash: /work/abcdef/wrapper.sh: No such file' }, 'work folder', /No such file/],
    [{ schedulerOutput: 'zsh: not a terminal', record: exited(0) }, 'profile', /zsh: not a terminal/],
    [{ record: exited(0), verdict: lost }, 'file latency', /fileLatency: 10m$/],
    [{ verdict: failure('submit', 'no account') }, 'job', /1.3 GB and 5 min: no account\. .*account: NAME/],
    [{ verdict: failure('node') }, 'job', /So it went/],
    [{ report: begun, verdict: failure('time') }, 'profile', /command did not\. So it went/],
    [{ report: begun, verdict: failure('memory') }, 'job', /memory: 5200M/],
    [{ report: begun, verdict: lost, record: exited(0) }, 'file latency', /saw the job succeed/],
  ])('what stopped it, and claims nothing beyond that, case %#', (seen, check, finding) => {
    const { [check]: blamed, 'work folder': folder = 'ok', ...others } = found({ ...silent, ...seen });
    expect(blamed).toMatch(/^failed: /);
    expect(blamed).toMatch(finding);
    expect(folder).toMatch(check === 'work folder' ? /^failed/ : /^ok/);
    expect(others).toEqual({});
  });
});
