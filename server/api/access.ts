/** Only the owner gets in: workstations are shared, and this server runs commands as the user. */
import { createHash, randomBytes, timingSafeEqual } from 'node:crypto';

const codeLifeMs = 24 * 3_600_000;
const digest = (text: string) => createHash('sha256').update(text).digest();

/** Against other sites' pages, also when their name is made to resolve to this machine. Any port, for tunnels. */
export function isOwnOrigin(host: string | undefined, origin: string | undefined): boolean {
  if (!host || !/^(?:localhost|127\.0\.0\.1|\[::1\])(?::\d+)?$/i.test(host)) return false;
  return origin === undefined || origin.toLowerCase() === `http://${host.toLowerCase()}`;
}

/** A result: a file, or a folder with the files in it that belong to the result. */
export interface Download {
  path: string;
  members: string[] | null;
}

export class Access {
  private readonly codes = new Map<string, number>();
  private readonly links = new Map<string, Download>();

  constructor(private readonly token: string) {}

  admits(token: unknown): boolean {
    return typeof token === 'string' && timingSafeEqual(digest(token), digest(this.token));
  }

  /** For an address, which ends up in terminals, histories and process lists. */
  newCode(): string {
    const code = randomBytes(16).toString('base64url');
    this.codes.set(code, Date.now() + codeLifeMs);
    return code;
  }

  /** A download cannot carry a header, so it gets a link of its own. */
  newLink(download: Download): string {
    const code = randomBytes(16).toString('base64url');
    this.links.set(code, download);
    setTimeout(() => this.links.delete(code), 60_000).unref();
    return code;
  }

  follow(code: string): Download | null {
    const download = this.links.get(code) ?? null;
    this.links.delete(code);
    return download;
  }

  /** The token, once per code. */
  trade(code: string): string | null {
    const expiry = this.codes.get(code) ?? 0;
    this.codes.delete(code);
    return Date.now() < expiry ? this.token : null;
  }
}
