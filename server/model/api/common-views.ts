/** The fields that many views have. Unknown is null. */
import { z } from 'zod';
import { nonFinite } from '../analysis/metrics';
import { causes, chunkStates } from '../attempt/states';

export const state = z.enum(chunkStates);
export const cause = z.enum(causes).nullable();
export const text = z.string().nullable();
export const number = z.number().nullable();
export const metricValue = z.union([z.number(), z.enum(nonFinite)]);
export const figures = z.record(z.string(), z.number());

/** From 0, in a path or a query, where it comes as text. */
export const wholeNumber = z.coerce.number<number>().int().min(0);
