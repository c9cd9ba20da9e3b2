/** A folder's contents, for picking a file. */
import { z } from 'zod';

export const folderRequest = z.strictObject({
  cluster: z.string().optional().describe("By default, the server's machine"),
  path: z
    .string()
    .max(4096)
    .refine((path) => !path.includes('\0'), 'must not hold a NUL')
    .describe('A folder, a file, or the start of some names. A relative one begins at the home folder'),
});

export const folderView = z.object({
  folder: z.string().describe('Its absolute path'),
  file: z.string().nullable().describe('Its name, if the path is that of a file'),
  startsWith: z.string().describe('How every entry begins; empty for the whole folder'),
  entries: z.array(z.object({ name: z.string(), isFolder: z.boolean() })).describe('Folders first; at most 2,000'),
  isCut: z.boolean().describe('There are more'),
});

export type FolderView = z.infer<typeof folderView>;
