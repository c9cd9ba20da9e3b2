/** Getting in, and stopping the server. */
import { z } from 'zod';
import { nothing, type RouteTable } from './route';

export const serverRoutes = {
  'POST /session': {
    summary: 'Trades the single-use code of an address for the token',
    body: z.object({ code: z.string() }),
    result: z.object({ token: z.string() }),
    isOpen: true,
  },
  'POST /codes': {
    summary: 'A new single-use code',
    result: z.object({ code: z.string() }),
  },
  'POST /stop': {
    summary: 'Stops the server; jobs go on',
    result: nothing,
  },
} satisfies RouteTable;
