import { defineConfig } from 'vitest/config';
import { BaseSequencer } from 'vitest/node';

const project = (name, settings) => ({
  resolve: { alias: { '@': import.meta.dirname } },
  test: { name, include: [`test/${name}/**/*.test.ts`], ...settings },
});
const patient = { testTimeout: 240_000, hookTimeout: 120_000 };

/** The sweeps take minutes each, so they must not be the last to start. */
class SweepsFirst extends BaseSequencer {
  async sort(files) {
    const isSweep = (file) => file.project.name === 'sweep';
    return (await super.sort(files)).sort((a, b) => isSweep(b) - isSweep(a));
  }
}

export default defineConfig({
  test: {
    // The tests mostly wait for other processes.
    maxWorkers: 6,
    sequence: { sequencer: SweepsFirst },
    projects: [
      project('unit', { testTimeout: 60_000 }),
      project('simulation', { testTimeout: 300_000 }),
      project('integration', patient),
      project('lab', patient),
      project('sweep', patient),
      project('soak', { testTimeout: 3_600_000, hookTimeout: 120_000 }),
      project('bench', { testTimeout: 1_800_000, hookTimeout: 120_000 }),
      project('install', { testTimeout: 900_000, hookTimeout: 900_000 }),
    ],
  },
});
