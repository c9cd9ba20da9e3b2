import { z } from 'zod';
import type { Run } from '../model/run/run';
import { apt } from './apt';
import { batchtools } from './batchtools';
import { handSubmitted } from './jobs';
import { native } from './native';
import type { SourceKind } from './source';
import { startr } from './startr';

export const sourceKinds: readonly SourceKind[] = [startr, batchtools, apt, native, handSubmitted];

export function sourceOf({ id, source }: Pick<Run, 'id' | 'source'>): SourceKind {
  const kind = sourceKinds.find(({ name }) => name === source);
  if (!kind) throw new Error(`Run ${id} is of the kind "${source}", which needs a newer chunkwatch.`);
  return kind;
}

const foreign = z.object({ isForeign: z.literal(true) });

export const isForeign = ({ origin }: Pick<Run, 'origin'>) => foreign.safeParse(origin).success;
