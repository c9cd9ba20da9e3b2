import { pathToFileURL } from 'node:url';
import { packageFile } from '../system/paths';
import { type JsonFlag, report } from './output';

export function schema(flags: JsonFlag): void {
  const path = packageFile('dist', 'run-file.schema.json');
  // An editor reads the line only up to a space, which a URL does not have.
  const line = `# yaml-language-server: $schema=${pathToFileURL(path).href}`;
  report(flags, { path, line }, () => line);
}
