/** What a script may have had from the shell that submitted it, as in `SAMPLE=C01 sbatch job.sh`. */
import { variablesNeverSet } from '../../formats/shell-text';
import { isSetAnew } from '../../model/cluster/origin';
import type { Submission } from '../../model/cluster/submission';
import { shebangOf } from '../script-lines';
import type { AgainRules } from './rules';
import { isShellScript } from './script';
import { scriptOptions, typedOptions } from './words';

/** Those that it reads, whose values neither it nor its options have, and that the scheduler does not tell. */
export function untoldVariables(rules: AgainRules, { script, options, someOptions }: Submission): string[] {
  if (script === null || rules.tellsVariables) return [];
  const all = [...scriptOptions(rules, script), ...typedOptions(rules, options ?? someOptions ?? [])];
  if (shebangOf(script) && !isShellScript(rules, script, all)) return [];
  const words = new Set(all.flatMap(({ value }) => value.match(/\w+=?/g) ?? []));
  const isPassedOn = (name: string) => words.has(name) || (rules.takesEnvironment(all) && !words.has(`${name}=`));
  return variablesNeverSet(script).filter((name) => isPassedOn(name) && !isSetAnew(name));
}
