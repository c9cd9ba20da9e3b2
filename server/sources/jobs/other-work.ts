/** Tells jobs of one name apart by how they were submitted, as with `sbatch job.sh 1994` and `sbatch job.sh 1995`. */
import type { KnownJob } from '../../model/cluster/known-job';
import type { Submission } from '../../model/cluster/submission';
import type { Jobs } from '../source';

/** As in `--export=ALL,YEAR=1994` and `-v YEAR=1994`. Requests of resources are in small letters. */
const assignment = /(?<=^|[,=])[A-Z_][A-Z\d_]*=[^,]*/g;

/** Each is null where it is not known. The script and the resources are left out, since a mend changes those. */
function marksOf({ folder, workFolder, args, options }: Partial<Submission>): (string | null)[] {
  const variables = options?.flatMap((word) => word.match(assignment) ?? []).sort();
  return [folder, workFolder, args?.join('\0'), variables?.join('\0')].map((mark) => mark ?? null);
}

/** It asks once about each array. */
export function otherWorkAmong(jobs: Jobs): (one: KnownJob, other: KnownJob) => Promise<boolean> {
  const known = new Map<string, Promise<(string | null)[]>>();
  const marks = (job: KnownJob) => {
    const told = known.get(job.id) ?? jobs.wordsOf(job).then(marksOf);
    known.set(job.id, told);
    return told;
  };
  return async (one, other) => {
    const ones = await marks(one);
    const others = await marks(other);
    return ones.some((mark, i) => mark !== null && others[i] !== null && mark !== others[i]);
  };
}
