import { z } from 'zod';
import { deliveryView, notifyView } from '../notify-views';
import type { RouteTable } from './route';

const typed = z.string().max(10_000).optional();

export const notifyRoutes = {
  'GET /notify': {
    summary: 'Where messages go, by config.yaml, and what became of the latest',
    result: notifyView,
  },
  'POST /notify/settings': {
    summary: 'Changes `notify` in config.yaml. A key that is left out stays, and an empty one is removed',
    body: z.strictObject({ webhook: typed, mail: typed, command: typed }),
    result: notifyView,
  },
  'POST /notify/test': {
    summary: 'Sends a test message on each channel, and waits for how that went',
    body: z.strictObject({
      run: z.string().optional().describe("With this run's settings"),
      cluster: z.string().optional().describe("That the mail goes through; by default the run's, or else the first"),
    }),
    bodyIsOptional: true,
    result: z.array(deliveryView),
  },
  'POST /notify/retry': {
    summary: 'Tries the pending messages now',
    result: notifyView,
  },
} satisfies RouteTable;
