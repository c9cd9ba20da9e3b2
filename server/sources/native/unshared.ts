import { withoutNotify } from '../../formats/notify-text';
import type { Run } from '../../model/run/run';

/**
 * A run's folder holds nothing of `notify`, and none is taken from it. Others may read the folder, and a webhook is a
 * secret; others may have written it, and a command would run on this machine.
 */
export function withoutMessages<Stored extends Pick<Run, 'spec' | 'origin'>>(run: Stored): Stored {
  const { origin } = run;
  const spec = { ...run.spec };
  delete spec.notify;
  if (typeof origin !== 'object' || origin === null || !('text' in origin)) return { ...run, spec };
  const ofFile = 'fileText' in origin &&
    typeof origin.fileText === 'string' && { fileText: withoutNotify(origin.fileText) };
  return { ...run, spec, origin: { ...origin, text: withoutNotify(String(origin.text)), ...ofFile } };
}
