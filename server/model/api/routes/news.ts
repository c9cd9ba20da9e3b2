import { z } from 'zod';
import { absence, runNews } from '../news-views';
import type { RouteTable } from './route';

export const newsRoutes = {
  'GET /news': {
    summary: 'What happened to each run during an absence. It grows as chunkwatch catches up with the clusters',
    query: absence,
    result: z.array(runNews),
  },
  'GET /news/last': {
    summary: 'The id of the last stored event',
    result: z.object({ id: z.number() }),
  },
} satisfies RouteTable;
