// Runs every suite that this machine can, and names the rest. With CI=true, leaving one out is a failure.
// With --after-quick, it takes `npm run test:quick` to have passed.
import { spawnSync } from 'node:child_process';
import { existsSync } from 'node:fs';
import { headlessPath, labIsUp, ltsFolder, pydataPath } from '../test/support/machine.js';

const [hasChromium, hasLab] = [headlessPath() !== null, labIsUp()];
const installs = process.env.CI === 'true' || process.env.TEST_INSTALLS === 'true';
const needsChromium = !hasChromium && 'install Chromium or Chrome, or set CHROMIUM to its path';
const needsLab = !hasLab && 'run "test/lab/lab.sh up" as root, on a disposable Debian machine';
const needsPydata = !existsSync(pydataPath) && 'run "test/support/python.sh", which needs micromamba';
const needsLts = !existsSync(ltsFolder) && 'run "test/support/node-lts.sh", which needs micromamba';
const needsInstalls = installs ? needsLts : 'set TEST_INSTALLS=true; it takes a few minutes';

const vitest = ['vitest', 'run'];
const playwright = ['playwright', 'test'];
// The projects of a step run side by side. Each is given with what it lacks here, if anything.
const steps = [
  [vitest, process.argv.includes('--after-quick') ? {} : { unit: false, simulation: false }],
  // Before the others on the lab, since every server that starts reads the lab's accounting, which the soak test and the large sweep fill.
  [vitest, { lab: needsLab }],
  [playwright, { lab: needsChromium || needsLab, browser: needsChromium }],
  // The soak test and the large sweep each take all of the lab, so they run beside tests that need none.
  [vitest, { soak: needsLab, install: needsInstalls }],
  [vitest, { integration: needsPydata, sweep: needsLab }],
];

/** Gives whether to go on. */
function runStep(runner, projects, lines) {
  const present = Object.keys(projects).filter((name) => !projects[name]);
  const missing = Object.keys(projects).filter((name) => projects[name]);
  for (const name of missing) lines.push(`left out  ${name} (${runner[0]}): ${projects[name]}`);
  if (missing.length > 0 && process.env.CI === 'true') return false;
  if (present.length === 0) return true;
  const began = Date.now();
  const command = ['--no-install', ...runner, ...present.map((name) => `--project=${name}`)];
  const hasPassed = spawnSync('npx', command, { stdio: 'inherit' }).status === 0;
  const seconds = Math.round((Date.now() - began) / 1000);
  lines.push(`${hasPassed ? 'passed' : 'FAILED'}    ${present.join(' and ')} (${runner[0]}, ${seconds} s)`);
  return hasPassed;
}

// It stops at the first step that fails, so that the failure is the last thing on the screen.
const lines = [];
if (!steps.every(([runner, projects]) => runStep(runner, projects, lines))) process.exitCode = 1;
console.log(`\n${lines.join('\n')}`);
