import { z } from 'zod';
import type { Run } from '../../model/run/run';

/** The run file as it was last given, and the name under which this chunkwatch adopted the run, if it did. */
const launchedOrigin = z.object({
  file: z.string().nullable(),
  folder: z.string(),
  text: z.string(),
  /** What `file` held when it was last read or written, where that lacks a correction that `text` has. */
  fileText: z.string().optional(),
  /** Of the request that started it. */
  key: z.string().optional(),
  keeper: z.string().optional(),
  /** The run that it was started after. */
  after: z.object({ id: z.string(), name: z.string() }).optional(),
});

export type LaunchedOrigin = z.infer<typeof launchedOrigin>;

export const originOf = ({ origin }: Pick<Run, 'origin'>) => launchedOrigin.parse(origin);

export const nativeOrigin = z.union([z.object({ isForeign: z.literal(true) }), launchedOrigin]);

export type NativeOrigin = z.infer<typeof nativeOrigin>;

export const startKeyOf = ({ origin }: Pick<Run, 'origin'>) => launchedOrigin.safeParse(origin).data?.key;

/** The run that `--after` named. An adopted run has none. */
export const startedAfter = ({ origin }: Pick<Run, 'origin'>) => launchedOrigin.safeParse(origin).data?.after;
