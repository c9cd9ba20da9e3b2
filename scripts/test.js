// Runs every suite that this machine can, and names the rest. With CI=true, leaving one out is a failure.
import { spawnSync } from 'node:child_process';
import { chromiumPath, labIsUp } from '../test/support/machine.js';

const [hasChromium, hasLab] = [chromiumPath() !== null, labIsUp()];
const installs = process.env.CI === 'true' || process.env.TEST_INSTALLS === 'true';
const needsChromium = !hasChromium && 'install Chromium or Chrome, or set CHROMIUM to its path';
const needsLab = !hasLab && 'run "test/lab/lab.sh up" as root, on a disposable Debian machine';

const vitest = (...projects) => ['vitest', 'run', ...projects.map((name) => `--project=${name}`)];
const playwright = (project) => ['playwright', 'test', `--project=${project}`];
const suites = [
  // First, since every server that starts reads the lab's accounting, which the large sweep fills.
  { name: 'lab', command: vitest('lab'), missing: needsLab },
  { name: 'browser on the lab', command: playwright('lab'), missing: needsChromium || needsLab },
  // The large sweep takes all of the lab's Slurm, so it runs beside the tests that need none.
  { name: 'unit and integration', command: vitest(...(hasLab ? ['sweep'] : []), 'unit', 'integration') },
  { name: 'browser', command: playwright('browser'), missing: needsChromium },
  {
    name: 'install',
    command: vitest('install'),
    missing: !installs && 'set TEST_INSTALLS=true; it takes a few minutes',
  },
];

const results = suites.map(({ name, command, missing }) => {
  if (missing) return { line: `left out  ${name}: ${missing}`, failed: process.env.CI === 'true' };
  const failed = spawnSync('npx', ['--no-install', ...command], { stdio: 'inherit' }).status !== 0;
  return { line: `${failed ? 'FAILED' : 'passed'}    ${name}`, failed };
});

console.log(`\n${results.map(({ line }) => line).join('\n')}`);
process.exitCode = results.some(({ failed }) => failed) ? 1 : 0;
