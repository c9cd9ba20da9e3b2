import { type CallArguments, type ResultOf, type RouteName, requestFor } from '@/server/model/api/calls';
import { contents } from '../contents';

/** In place of data/api.ts: gives what the server answered when the report was made. */
export function call<Name extends RouteName>(name: Name, ...input: CallArguments<Name>): Promise<ResultOf<Name>> {
  const { path } = requestFor(name, ...input);
  if (path in contents.answers) return Promise.resolve(contents.answers[path] as ResultOf<Name>);
  // Some components pass over an error. The tests do not pass over the console.
  console.error(`The report lacks ${path}: see server/api/report/gather.ts.`);
  return Promise.reject(new Error('This is not in the report.'));
}
