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
  { name: 'unit and simulation', command: vitest('unit', 'simulation') },
  // Before the others on the lab, since every server that starts reads the lab's accounting, which the soak test and the large sweep fill.
  { name: 'lab', command: vitest('lab'), missing: needsLab },
  { name: 'browser on the lab', command: playwright('lab'), missing: needsChromium || needsLab },
  { name: 'soak', command: vitest('soak'), missing: needsLab },
  // The large sweep takes all of the lab, so it runs beside tests that need none.
  { name: 'integration and sweep', command: vitest('integration', ...(hasLab ? ['sweep'] : [])) },
  { name: 'browser', command: playwright('browser'), missing: needsChromium },
  {
    name: 'install',
    command: vitest('install'),
    missing: !installs && 'set TEST_INSTALLS=true; it takes a few minutes',
  },
];

// It stops at the first suite that fails, so that the failure is the last thing on the screen.
const lines = [];
for (const { name, command, missing } of suites) {
  const began = Date.now();
  const hasPassed = !missing && spawnSync('npx', ['--no-install', ...command], { stdio: 'inherit' }).status === 0;
  const seconds = Math.round((Date.now() - began) / 1000);
  lines.push(
    missing ? `left out  ${name}: ${missing}` : `${hasPassed ? 'passed' : 'FAILED'}    ${name} (${seconds} s)`,
  );
  if (hasPassed || (missing && process.env.CI !== 'true')) continue;
  process.exitCode = 1;
  break;
}
console.log(`\n${lines.join('\n')}`);
