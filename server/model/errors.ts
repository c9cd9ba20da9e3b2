export type ErrorCode =
  'bad-input' | 'not-found' | 'unauthorized' | 'forbidden' | 'too-large' | 'cluster' | 'needs-login' | 'internal';

/** An error whose message is written for the user, and says what to do. */
export class UserError extends Error {
  constructor(
    readonly code: ErrorCode,
    message: string,
    /** The cluster that needs a login. */
    readonly cluster?: string,
  ) {
    super(message);
  }
}

/** A run's folder is surely no longer there: the folder above it can be read, and lacks it. */
export class FolderGone extends UserError {
  constructor(message: string) {
    super('cluster', message);
  }
}

/** An adopted run's folder now holds another run. */
export class FolderReplaced extends FolderGone {}

export const badInput = (message: string) => new UserError('bad-input', message);

export function messageOf(error: unknown): string {
  return error instanceof Error ? error.message : String(error);
}
