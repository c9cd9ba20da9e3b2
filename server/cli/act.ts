/** kill, hold and resume. */
import { type Action, reachedBy } from '../model/states';
import { plural } from '../model/units';
import type { ActionResult, ResumeRequest } from '../model/views';
import { connect, runPath } from './client';
import { exitCodes, type JsonFlag, report } from './output';

const verbs: Record<Action, string> = { kill: 'Killing', hold: 'Holding', resume: 'Resuming' };

export async function act(action: Action, name: string, { json, ...request }: JsonFlag & ResumeRequest): Promise<void> {
  const client = await connect();
  const result = await client.post<ActionResult>(`${runPath(name)}/${action}`, request);
  const rule = ` Skipped ${result.skipped}: ${action} applies to chunks that are ${reachedBy[action].join(', ').replace(/, (\w+)$/, ' or $1')}.`;
  const remarks = [
    result.note ? ` ${result.note}` : result.skipped > 0 ? rule : '',
    result.byHand ? `\n${result.byHand}` : '',
  ];
  report({ json }, result, () => `${verbs[action]} ${plural(result.reached, 'chunk')}.${remarks.join('')}`);
  if (result.note && result.reached === 0) process.exitCode = exitCodes.failed;
}
