/** kill, hold and resume. */
import { type Action, reachedBy } from '../model/states';
import { plural } from '../model/units';
import type { ActionResult, ResumeRequest } from '../model/views';
import { connect, runPath } from './client';
import { type JsonFlag, report } from './output';

const verbs: Record<Action, string> = { kill: 'Killing', hold: 'Holding', resume: 'Resuming' };

export async function act(action: Action, name: string, { json, ...request }: JsonFlag & ResumeRequest): Promise<void> {
  const client = await connect();
  const result = await client.post<ActionResult>(`${runPath(name)}/${action}`, request);
  const rule = ` Skipped ${result.skipped}: ${action} applies to chunks that are ${reachedBy[action].join(', ').replace(/, (\w+)$/, ' or $1')}.`;
  report(
    { json },
    result,
    () => `${verbs[action]} ${plural(result.reached, 'chunk')}.${result.skipped > 0 ? rule : ''}`,
  );
}
