import { defineConfig } from 'vitest/config';

const project = (name, settings) => ({
  resolve: { alias: { '@': import.meta.dirname } },
  test: { name, include: [`test/${name}/**/*.test.ts`], ...settings },
});
const patient = { testTimeout: 240_000, hookTimeout: 120_000 };

export default defineConfig({
  test: {
    // The tests mostly wait for other processes.
    maxWorkers: 6,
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
