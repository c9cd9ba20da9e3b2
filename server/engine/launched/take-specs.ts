/** Takes in a version of the run file that the folder has and the database lacks, for all its steps at once. */
import { stepNameOf } from '../../model/steps/names';
import { stepFolder } from '../../model/steps/folders';
import { originOf } from '../../sources/native/origin';
import type { Cluster } from '../clusters/cluster';
import type { Runs } from '../runs/registry';
import type { Whole } from '../steps/whole';

export async function takeSpecs(runs: Runs, whole: Whole, { remote }: Cluster): Promise<void> {
  const stored = await remote.runFolder(whole.folder).readRuns();
  const { run: known } = whole.first;
  if (stored[0].version <= known.version) return;
  whole.relink(() => {
    for (const { id, createdAt, version, spec, ...rest } of stored) {
      const origin = { ...originOf(rest), keeper: originOf(known).keeper };
      const member = whole.member(stepNameOf(spec));
      const folder = stepFolder(whole.folder, stepNameOf(spec));
      // The folder holds nothing of `notify`.
      const notify = member?.run.spec.notify;
      if (member)
        member.commit({ run: { version, spec: { ...spec, ...(notify && { notify }) }, origin, sameSince: null } });
      else {
        const added = runs.newRun({ source: known.source, cluster: known.cluster, folder, origin, spec });
        runs.addTo(whole, { ...added, id, createdAt, version, awaits: known.awaits }, () => ({}));
      }
    }
  });
}
