import { connect } from './client';
import { exitCodes, type JsonFlag, report, table } from './output';

export async function doctor(name: string, flags: JsonFlag): Promise<void> {
  const client = await connect();
  const findings = await client.call('POST /clusters/{name}/doctor', { params: { name } });
  report(flags, findings, () => table(findings.map(({ result, check, message }) => [result, check, message])));
  if (findings.some(({ result }) => result === 'failed')) process.exitCode = exitCodes.failed;
}
