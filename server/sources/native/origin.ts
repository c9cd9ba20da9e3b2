import { z } from 'zod';
import type { Run } from '../../model/run/run';

/** The run file as it was last given, and the name under which this chunkwatch adopted the run, if it did. */
const launchedOrigin = z.object({
  file: z.string().nullable(),
  folder: z.string(),
  text: z.string(),
  keeper: z.string().optional(),
  /** The run that it was started after. */
  after: z.object({ id: z.string(), name: z.string() }).optional(),
});

export const originOf = ({ origin }: Pick<Run, 'origin'>) => launchedOrigin.parse(origin);

export const nativeOrigin = z.union([z.object({ isForeign: z.literal(true) }), launchedOrigin]);

export type NativeOrigin = z.infer<typeof nativeOrigin>;

/** The run that `--after` named. An adopted run has none. */
export const startedAfter = ({ origin }: Pick<Run, 'origin'>) => launchedOrigin.safeParse(origin).data?.after;
