import { z } from 'zod';
import { contentView } from '../../run/contents';
import { type RouteTable, runParams } from './route';

export const contentRoutes = {
  'GET /runs/{id}/chunks/{index}/outputs/{name}': {
    summary: "A done chunk's output, if that is a picture, or else the first 64 kB of its text",
    params: runParams.extend({ index: z.coerce.number<number>().int(), name: z.string() }),
    result: contentView,
  },
} satisfies RouteTable;
