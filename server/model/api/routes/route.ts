import { z } from 'zod';

/** One JSON route. The server checks requests against it, and describes it in /api/openapi.json. */
export interface Route {
  summary: string;
  /** One for each `{name}` in the path. */
  params?: z.ZodObject;
  query?: z.ZodObject;
  body?: z.ZodType;
  /** A request without a body then counts as `{}`. */
  bodyIsOptional?: true;
  result: z.ZodType;
  /** It is answered without the token. */
  isOpen?: true;
}

/** The keys are a method and a path below /api. */
export type RouteTable = Record<`${'GET' | 'POST'} /${string}`, Route>;

export const runParams = z.object({ id: z.string().describe("A run's id, or a name for the newest run of that name") });

export const nothing = z.object({});
