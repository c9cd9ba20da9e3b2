import { defineConfig } from '@playwright/test';
import { headlessPath } from './test/support/machine.js';

export default defineConfig({
  testDir: 'test',
  projects: [
    { name: 'browser', testMatch: 'browser/**/*.spec.ts' },
    { name: 'lab', testMatch: 'lab/**/*.spec.ts' },
  ],
  workers: 2,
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
