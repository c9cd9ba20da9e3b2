/** The run file of the doctor's job, and what that job tells. Its figures come as metrics, and so with its report. */
import type { Report } from '../../model/attempt/attempt';
import type { ClusterConfig } from '../../model/cluster/config';
import { oneLine, quote } from '../../model/text';
import { leaveEnclosingJob } from '../../schedulers/commands';
import { arrayFolder } from '../../sources/native/layout';

const phaseName = 'probe';
const answerMark = 'The scheduler answered:';

/** Prints how many seconds this host's clock is ahead of the clock that stamps the files of the current folder. */
export const aheadOfFiles = ': >"stamp.$$" && echo $(($(date +%s) - $(date -r "stamp.$$" +%s)))';

// Limits are only read. Those of `ulimit -m` are left out, since Linux does not enforce them.
const readLimits = `
tell address-limit-kb "$(ulimit -v)"
tell data-limit-kb "$(ulimit -d)"
least=
[ ! -r /proc/self/cgroup ] || while IFS=: read -r _ controllers path; do
  case $controllers in
    *memory*) top=/sys/fs/cgroup/memory file=memory.limit_in_bytes ;;
    '') top=/sys/fs/cgroup file=memory.max ;;
    *) continue ;;
  esac
  while :; do
    bytes=$(cat "$top$path/$file" 2>/dev/null)
    case $bytes in '' | *[!0-9]*) ;; *) [ "$least" ] && [ "$least" -le "$bytes" ] || least=$bytes ;; esac
    [ "$path" ] || break
    path=\${path%/*}
  done
done </proc/self/cgroup
tell cgroup-limit "$least"`;

/** It submits as a relay would. A node that cannot reach its scheduler may wait for minutes, so the trial gets 30 s. */
const trySubmitting = (setup: string, trial: string) => `
(${leaveEnclosingJob} eval ${quote(setup)} >/dev/null 2>&1; cd ${quote(arrayFolder('.', 1))} || exit
${trial}) >answer 2>&1 &
trial=$!
for ((i = 0; i < 150; i++)); do kill -0 $trial 2>/dev/null || break; sleep 0.2; done
kill $trial 2>/dev/null && echo 'nothing, for 30 s' >answer
wait $trial
tell submit-exit $?
echo ${quote(answerMark)}; tail -c 1000 answer`;

/**
 * It asks for what the cluster's runs do. Memory is always asked for, or there would be no limit to find; the odd amount
 * tells that limit from a site's default.
 */
export function probeFile({ setup, resources }: ClusterConfig, submitTrial: string | undefined): string {
  const command = [
    `phase ${phaseName}`,
    'set +e',
    'tell() { echo "metric $1 $2" >>"$CHUNK_METRICS"; }',
    'cd "$CHUNK_RUN_DIR" || exit',
    `ahead=$(${aheadOfFiles}) || exit`,
    'tell ahead-of-files "$ahead"',
    readLimits,
    submitTrial ? trySubmitting(setup, submitTrial) : '',
    // Long enough for a scheduler that samples often to see it.
    'sleep 1',
  ].join('\n');
  return JSON.stringify({
    name: 'chunkwatch-doctor',
    command,
    resources: {
      ...(!resources.memoryBytes && !resources.memoryHardBytes && { memory: '1300M' }),
      ...(!resources.timeSeconds && !resources.timeSoftSeconds && { time: '5m' }),
    },
    retry: { memory: [], node: 0 },
  });
}

export const commandBegan = (report: Report) => report.lastPhase === phaseName;

/** Null for what is unlimited, or was not tried. */
export function toldBy(report: Report) {
  const metrics = Object.fromEntries(Object.entries(report.metrics).map(([name, value]) => [name, Number(value)]));
  const addressBytes = 1024 * Math.min(metrics['address-limit-kb'] ?? Infinity, metrics['data-limit-kb'] ?? Infinity);
  const cgroupBytes = metrics['cgroup-limit'] ?? Infinity;
  // The first version of cgroups writes "no limit" as a number near 2^63.
  const limited = (bytes: number) => (bytes < Number.MAX_SAFE_INTEGER ? bytes : null);
  return {
    aheadOfFiles: metrics['ahead-of-files'] ?? 0,
    addressBytes: limited(addressBytes),
    cgroupBytes: limited(cgroupBytes),
    submitExit: metrics['submit-exit'] ?? null,
  };
}

export const submitAnswerIn = (log: string) => oneLine(log.split(answerMark)[1] ?? '');
