import { type CallArguments, type ResultOf, type RouteName, requestFor } from '@/server/model/api/calls';
import type { ErrorView } from '@/server/model/api/views';
import { type ErrorCode, UserError } from '@/server/model/errors';
import { dropEarlyAnswer } from './early';
import { refuseToken, token } from './session';
import { whileOpening } from './socket';

/** Calls a route of server/model/api/routes, as in `call('GET /runs/{id}', { params: { id } })`. */
export async function call<Name extends RouteName>(name: Name, ...input: CallArguments<Name>): Promise<ResultOf<Name>> {
  const { method, path, json } = requestFor(name, ...input);
  // Data is asked for once the socket is open, so that no change falls between the two.
  await whileOpening();
  const sentToken = token.get();
  const response = await fetch(path, {
    method,
    headers: { Authorization: `Bearer ${sentToken}`, ...(json && { 'Content-Type': 'application/json' }) },
    body: json,
  }).catch(() => {
    throw new Error('The chunkwatch server does not answer. Start it again with the command "chunkwatch".');
  });
  if (response.ok) return (await response.json().finally(() => dropEarlyAnswer(path))) as ResultOf<Name>;
  if (response.status === 401) refuseToken(sentToken);
  const answer = (await response.json().catch(() => null)) as Partial<ErrorView> | null;
  if (answer?.error) throw new UserError(answer.error.code as ErrorCode, answer.error.message);
  throw new Error(`The server answered with status ${response.status}.`);
}
