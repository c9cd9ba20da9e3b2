/** What one chunk's output holds, as a page shows it. */
import { z } from 'zod';

export const contentView = z.discriminatedUnion('kind', [
  z.object({
    kind: z.literal('picture'),
    type: z.enum(['image/png', 'image/jpeg', 'image/svg+xml']).describe('By its content, whatever its name'),
    data: z.string().describe('Base64 of the file. An SVG may hold scripts, so show it only as an image'),
  }),
  z.object({
    kind: z.literal('text'),
    text: z.string().describe('JSON is indented'),
    shownBytes: z.number().describe('Fewer than `bytes` if this is only its start'),
    bytes: z.number(),
  }),
  z.object({
    kind: z.literal('none'),
    reason: z.enum(['fetching', 'missing', 'damaged', 'too large', 'binary']),
    why: z.string(),
  }),
]);

export type ContentView = z.infer<typeof contentView>;
export type PictureContent = Extract<ContentView, { kind: 'picture' }>;
export type NoContent = Extract<ContentView, { kind: 'none' }>;
