import type { serverRoutes } from '../../model/api/routes/server';
import { UserError } from '../../model/errors';
import type { Access } from '../access';
import type { Handlers } from './handler';

export function serverHandlers(access: Access, stop: () => void): Handlers<typeof serverRoutes> {
  return {
    'POST /session': ({ body }) => {
      const token = access.trade(body.code);
      if (!token)
        throw new UserError('unauthorized', 'This address has been used. Run "chunkwatch url" for a new one.');
      return { token };
    },
    'POST /codes': () => ({ code: access.newCode() }),
    'POST /stop': () => {
      stop();
      return {};
    },
  };
}
