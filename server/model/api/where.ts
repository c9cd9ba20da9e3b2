/** How a request chooses chunks by their values. */
import { z } from 'zod';

const meaning = 'Each as in sample=C01, of an axis or a column. All names must match, each with any of its values';

export const where = z.array(z.string()).optional().describe(meaning);

/** In a query, where the key is repeated for each. */
export const whereInQuery = z.union([z.string().transform((one) => [one]), z.array(z.string())]).describe(meaning);
