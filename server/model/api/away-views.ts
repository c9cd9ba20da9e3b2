/** What goes on with the laptop shut. */
import { z } from 'zod';

export const awayView = z.object({
  goesOn: z.boolean().describe('A relay carries the run on while chunkwatch is stopped'),
  waits: z.array(z.string()).describe('What would wait for chunkwatch, each as a phrase such as "retries for memory"'),
  problem: z.string().nullable().describe('Why it has no relay, or one that fails, though that is on for its cluster'),
});

export type AwayView = z.infer<typeof awayView>;
