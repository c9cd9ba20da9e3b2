import type { Readable, Writable } from 'node:stream';
import { UserError } from '../model/errors';

/** The two ends of one process on the host. */
export interface Channel {
  input: Writable;
  output: Readable;
  close(): void;
}

/** A way to start processes on a host: this machine, or one SSH connection. */
export interface Link {
  /** Null when the host allows no further session. */
  open(command: string): Promise<Channel | null>;
  /** Resolves, with the reason, when the link ends. */
  closed: Promise<string>;
  close(): void;
}

/** The host could not be asked, or did not answer. */
export class HostError extends UserError {
  constructor(message: string, code: 'cluster' | 'needs-login' = 'cluster') {
    super(code, message);
  }
}

/** Trying again cannot help, and may lock the account. */
export class LoginError extends HostError {
  constructor(message: string) {
    super(message, 'needs-login');
  }
}
