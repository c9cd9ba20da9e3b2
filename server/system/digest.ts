import { createHash } from 'node:crypto';

/** A name for a long text that fits in an address. */
export const shortDigest = (text: string) => createHash('sha256').update(text).digest('hex').slice(0, 12);
