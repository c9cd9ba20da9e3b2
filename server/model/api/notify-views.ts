import { z } from 'zod';
import { deliveryStates } from '../notify/delivery';
import { channels } from '../notify/settings';
import { text } from './common-views';

export const deliveryView = z.object({
  id: z.number(),
  at: z.string().describe('When it happened'),
  event: z.string(),
  run: text.describe("The run's id; null for a test"),
  channel: z.enum(channels),
  cluster: z.string(),
  text: z.string(),
  state: z.enum(deliveryStates).describe('`relayed`: the relay has sent it. `failed`: it is no longer tried'),
  tries: z.number(),
  problem: text.describe('Why the last try failed'),
});

export const notifyView = z.object({
  webhook: text.describe('Only its site. The address is a secret, and is never given out'),
  mail: text,
  command: text,
  problem: text.describe('A mistake in config.yaml, while which the earlier settings hold'),
  messages: z.array(deliveryView).describe('The latest, newest first, one for each channel'),
});

export type DeliveryView = z.infer<typeof deliveryView>;
export type NotifyView = z.infer<typeof notifyView>;
