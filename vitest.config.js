import { defineConfig } from 'vitest/config';
import { BaseSequencer } from 'vitest/node';

const project = (name, settings) => ({
  resolve: { alias: { '@': import.meta.dirname } },
  test: { name, include: [`test/${name}/**/*.test.ts`], ...settings },
});
const withPrograms = (testTimeout, hookTimeout = 120_000) => ({
  testTimeout,
  hookTimeout,
  setupFiles: ['test/support/own-home.ts'],
});

/** Vitest starts with the largest files. These take longest, in this order, and would leave the machine idle at the end. */
const slowest = [
  /large-sweep|stories|slurm-contract|lab\/faults/,
  /sweep\/|(stand-in|sge)-contract|last-copy|merge-netcdf|lab\/(logins|steps|links|accounts)/,
  /\/differential|safeguard|integration\/schedulers|lab\/(families|adopt|refusals|retries|run-again)/,
  /local-contract|poll-budget|own-scripts|relay-script|lab\/(scripts|relay|transfer|jobs|hangs|sites|submissions|cost)/,
  /integration\/(run-again|sweeps|steps|survival|commands|collect|recovery|relay\.|doctor|adoption|own-jobs)/,
];

class SlowestFirst extends BaseSequencer {
  async sort(files) {
    const rankOf = ({ moduleId }) => [...slowest, /./].findIndex((pattern) => pattern.test(moduleId));
    return (await super.sort(files)).sort((a, b) => rankOf(a) - rankOf(b));
  }
}

export default defineConfig({
  test: {
    // The tests mostly wait for other processes.
    maxWorkers: 6,
    sequence: { sequencer: SlowestFirst },
    projects: [
      project('unit', { testTimeout: 60_000 }),
      project('simulation', { testTimeout: 300_000 }),
      project('integration', withPrograms(240_000)),
      project('lab', withPrograms(240_000)),
      project('sweep', withPrograms(240_000)),
      project('soak', withPrograms(3_600_000)),
      project('bench', withPrograms(1_800_000)),
      project('install', withPrograms(900_000, 900_000)),
    ],
  },
});
