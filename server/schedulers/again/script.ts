/** The two changes to a script that no command line can make. */
import { groupBy } from '../../model/lists';
import { shebangOf } from '../script-lines';
import { lastOf, type Option } from '../script-options';
import type { AgainRules } from './rules';

/** `options` are the script's own. */
export function withoutSpent(rules: AgainRules, script: string, options: readonly Option[]): string {
  const { prefix, continues } = rules.lineRules;
  const lines = script.split('\n');
  for (const [line, onLine] of groupBy(options, (option) => option.line)) {
    const kept = onLine.filter((option) => !rules.isSpent(option)).map(({ option }) => option);
    if (kept.length === onLine.length) continue;
    let last = line - 1;
    while (continues && lines[last]?.endsWith('\\')) last++;
    lines.fill('#', line - 1, last + 1);
    if (kept.length > 0) lines[line - 1] = [prefix, ...kept].join(' ');
  }
  return lines.join('\n');
}

/** Whether it is sure to be run by a shell that knows `export`. */
export function isShellScript({ shellFlag }: AgainRules, script: string, options: readonly Option[]): boolean {
  const named = [shebangOf(script)?.join(' '), shellFlag && lastOf(options, shellFlag)?.value].filter(Boolean);
  return named.length > 0 && named.every((program) => /(?:^|[/ ])(?:ba|da|k|z)?sh(?: |$)/.test(program ?? ''));
}

/** Before its first command, since directives count only above that. */
export function withVariables(script: string, settings: readonly string[]): string {
  const lines = script.split('\n');
  const first = lines.findIndex((line, i) => !/^\s*(?:#|$)/.test(line) && !/^\s*#[A-Z].*\\$/.test(lines[i - 1] ?? ''));
  return lines.toSpliced(first < 0 ? lines.length : first, 0, `export ${settings.join(' ')}`).join('\n');
}
