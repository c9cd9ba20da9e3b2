import { defineConfig } from '@playwright/test';
import { headlessPath } from './test/support/machine.js';

export default defineConfig({
  testDir: 'test',
  // The lab's tests mostly wait for its schedulers, so they run beside the others.
  projects: [
    { name: 'browser', testMatch: 'browser/**/*.spec.ts', workers: 2 },
    { name: 'lab', testMatch: 'lab/**/*.spec.ts', workers: 1 },
  ],
  workers: 3,
  fullyParallel: true,
  forbidOnly: true,
  reporter: 'list',
  timeout: 300_000,
  expect: { timeout: 60_000 },
  use: {
    viewport: { width: 1440, height: 900 },
    actionTimeout: 60_000,
    screenshot: 'only-on-failure',
    // LAG brings out races between a test and its page: see docs/testing.md.
    launchOptions: { executablePath: headlessPath() ?? undefined, slowMo: process.env.LAG === 'test' ? 1000 : 0 },
  },
});
