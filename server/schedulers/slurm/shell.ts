/** The command lines that the server and a relay both run. */
import type { ArrayRequest } from '../scheduler';
import { outputName, overridingVariables } from './directives';

// The user's own defaults would filter or reshape the answers.
export const plainly = `unset "\${!SQUEUE_@}" "\${!SACCT_@}" "\${!SCANCEL_@}"; export TZ=UTC SLURM_TIME_FORMAT=%s SLURM_BITSTR_LEN=0;`;

// Only sbatch reads SBATCH_CLUSTERS, and the other commands must look where it sends jobs.
export const followSbatch = `clusters=\${SLURM_CLUSTERS:-\${SBATCH_CLUSTERS:-}}; unset SBATCH_CLUSTERS SLURM_CLUSTERS
case $clusters in
  all | *,*) echo "Jobs would go to any of the clusters $clusters. Name one in config.yaml: setup: export SLURM_CLUSTERS=\${clusters%%,*}" >&2; exit 1 ;;
  ?*) export SLURM_CLUSTERS=$clusters ;;
esac`;

export const squeue = 'squeue -u "$(id -un)" -a -h';

// Unlike the other commands, sacct does not read SLURM_CLUSTERS.
export const sacct = 'sacct -u "$(id -un)" ${SLURM_CLUSTERS:+-M "$SLURM_CLUSTERS"}';

export const noAccounting = /accounting storage is disabled/i;

// Beside the tasks that have ended, `scontrol update` names the others with "No error".
export const alreadySo =
  /Invalid job id|already (?:completing|completed|finished)|has already finished|no longer pending|: No error/i;

/** It takes effect even when it exits 1 over the tasks that have ended. */
export const throttleCommand = (job: string, throttle: string | number) =>
  `scontrol update JobId=${job} ArrayTaskThrottle=${throttle}`;

/**
 * Submits `job.sh` of the current folder. At a full queue, sbatch tries again for two minutes. It is ended before the
 * call's own time is up, so that its words get back.
 */
export const sbatch = (request: ArrayRequest, flags = '') => `unset ${overridingVariables(request).join(' ')}
timeout 40 sbatch --parsable --output="\${PWD//%/%%}/${outputName(request)}" ${flags}${flags && ' '}job.sh ||
{ code=$?; [ $code != 124 ] || { echo 'It timed out.' >&2; code=1; }; exit $code; }`;
