/** The controller's own copy of a job's script, which it keeps until `MinJobAge` after the end. */
import { HostError } from '../../hosts/link';
import { asScript, maxScriptBytes } from '../../model/cluster/origin';
import { quote } from '../../model/text';
import { complaint } from '../commands';
import type { Exec, Inspection } from '../scheduler';

export const scriptInspection = (exec: Exec): Inspection => ({
  // Each is a request of its own to the controller.
  limit: 20,
  isForScripts: true,
  async of(jobs) {
    const requests = jobs.map(({ id, rawId = id }, i) =>
      quote(`write batch_script ${rawId.replace(/\D.*/s, '')} ${i}`),
    );
    const answer = await exec(`folder=$(mktemp -d) && cd "$folder" || exit; trap 'rm -rf "$folder"' EXIT
      printf '%s\\n' ${requests.join(' ')} | scontrol >/dev/null
      for i in ${[...jobs.keys()].join(' ')}; do
        [ ! -f $i ] || head -c ${maxScriptBytes + 1} $i | LC_ALL=C tr '\\0' '\\377'; printf '\\0'
      done`);
    if (answer.code !== 0 || /Unable to contact|timed out/i.test(answer.stderr))
      throw new HostError(complaint('scontrol', answer));
    const scripts = answer.stdout.split('\0').map(asScript);
    return new Map(
      jobs.flatMap(({ id }, i) => (scripts[i] ? [[id, { reason: null, origin: { script: scripts[i] } }]] : [])),
    );
  },
});
