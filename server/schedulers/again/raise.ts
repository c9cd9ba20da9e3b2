/** Changes the memory or time of a job on its command line, which wins over its script. */
import { type Request, withRequest } from '../../model/run/resources';
import { noResources, type Resources } from '../../model/run/run';
import { asWritten, withFigures } from '../figures';
import type { Scheduler } from '../scheduler';
import type { Option } from '../script-options';
import type { AgainRules } from './rules';

export type Sizing = Pick<Scheduler, 'figures' | 'scriptParts'>;

/** Options with the same key overrule each other. */
const keyOf = ({ flag, value }: Option) => (flag === '-l' ? `-l ${value.split('=')[0]}` : flag);

/** Gives the new command line. The figure that is in force grows, since a second one may be refused or lose to it. */
export function raised(
  scheduler: Sizing,
  rules: AgainRules,
  { inScript, typed }: { inScript: readonly Option[]; typed: readonly Option[] },
  request: Request,
): Option[] {
  if (!request.memoryBytes && !request.timeSeconds) return [...typed];
  const { figures = [] } = scheduler;
  // A soft request limits nothing.
  const isSize = ({ flag, option }: Option) => rules.sizeFlags.includes(flag) && option.startsWith(flag);
  const typedKeys = new Set(typed.filter(isSize).map(keyOf));
  const inForce = [...inScript.filter((option) => !typedKeys.has(keyOf(option))), ...typed].filter(isSize);
  const optionsFor = (resources: Resources) => {
    const directives = scheduler.scriptParts({ name: 'again', size: 1, throttle: null, resources }, '').resources;
    return directives.flatMap((text) =>
      rules.optionsIn([{ line: 0, text: text.slice(rules.lineRules.prefix.length) }]),
    );
  };
  const before = { ...noResources, extra: inForce.map(({ option }) => option) };
  const usual = new Set(optionsFor(before).map(({ option }) => option));
  const after = optionsFor(asWritten(figures, withRequest(withFigures(figures, before), request)));
  const changed = new Set(after.filter(({ option }) => !usual.has(option)).map(keyOf));
  return [
    ...typed.filter((option) => !(isSize(option) && changed.has(keyOf(option)))),
    // With the unchanged ones of its key, as one -R on LSF's command line overrules all in the script.
    ...after.filter((option) => changed.has(keyOf(option))),
  ];
}
