/** Reads what the jobs have written. Only unsettled attempts are asked about, so the cost follows what is going on. */
import type { Host } from '../../hosts/host';
import type { Report } from '../../model/attempt';
import { batches, groupBy } from '../../model/lists';
import { toRanges } from '../../model/ranges';
import type { Run } from '../../model/run';
import { quote } from '../../model/text';
import type { AttemptKey, PlacedAttempt, RawTraces } from '../launcher';
import { attemptName, bucketOf, ownPath } from './layout';
import { parseReport, readEpoch } from './report';

const enter = (run: Run) =>
  `cd ${quote(ownPath(run))} 2>/dev/null || { echo ${quote(`The run's folder cannot be opened: ${run.folder}`)} >&2; exit 1; }`;

// `read` drops a last line that is still being written. `scan BUCKET ARRAY FROM TO...` lists the folder instead of
// trying each name: that is one request to a file server, and it makes NFS forget that a file was missing.
const readers = `
show() {
  [ -e "status/$1" ] || return 0
  while IFS= read -r line; do printf '%s %s\\n' "\${1#*/}" "$line"; done <"status/$1" || exit
}
scan() {
  local bucket=$1 array=$2 file chunk wanted=()
  local files=("status/$bucket/"*."$array")
  [ -e "\${files[0]}" ] || return 0
  shift 2
  while [ $# -gt 0 ]; do
    for ((chunk = $1; chunk <= $2; chunk++)); do wanted[chunk]=1; done
    shift 2
  done
  for file in "\${files[@]}"; do
    chunk=\${file##*/} chunk=\${chunk%.*}
    case $chunk in '' | *[!0-9]*) continue ;; esac
    [ -z "\${wanted[10#$chunk]}" ] || show "$bucket/$chunk.$array"
  done
}`;

export async function readReports(host: Host, run: Run, known: readonly AttemptKey[], unknown: readonly AttemptKey[]) {
  const scans = [...groupBy(unknown, ({ chunk, array }) => `${bucketOf(chunk)} ${array}`)].map(
    ([place, group]) =>
      `scan ${place} ${toRanges(group.map(({ chunk }) => chunk))
        .flat()
        .join(' ')}`,
  );
  const shows = known.map((attempt) => `show ${attemptName(attempt)}`);
  const { stdout } = await host.must('files', [enter(run), readers, ...shows, ...scans, 'true'].join('\n'));
  const lines = [...stdout.toString().matchAll(/^(\d+)\.\d+ (.*)$/gm)];
  const reports = new Map<number, Report>();
  for (const [chunk, own] of groupBy(lines, (line) => Number(line[1]))) {
    reports.set(chunk, parseReport(own.map((line) => line[2] ?? '')));
  }
  return reports;
}

export async function revoke(host: Host, run: Run, attempts: readonly AttemptKey[]): Promise<void> {
  for (const batch of batches(attempts, 1000)) {
    // Whether each was taken shows in the next reading of its status.
    const names = batch.map(attemptName).join(' ');
    await host.must(
      'files',
      `${enter(run)}\nset -C; for name in ${names}; do echo revoked >"status/$name"; done 2>/dev/null; true`,
    );
  }
}

// Four fields each, ended by NUL, which is taken out of the texts.
const tracer = `
end_of() { [ ! -s "$1" ] || tail -c 4096 "$1" | tr -d '\\0'; printf '\\0'; }
trace() {
  end_of "logs/$1.log"
  [ ! -s "logs/$1.log" ] || wc -c <"logs/$1.log"; printf '\\0'
  end_of "arrays/$2"
  end_of "status/$1.alive"
}`;

export async function readTraces(host: Host, run: Run, attempts: readonly PlacedAttempt[]) {
  const traces = new Map<number, RawTraces>();
  for (const batch of batches(attempts, 200)) {
    const calls = batch.map((attempt) => `trace ${attemptName(attempt)} ${attempt.array}/${attempt.output}`);
    const fields = (await host.must('files', [enter(run), tracer, ...calls].join('\n'))).stdout.toString().split('\0');
    batch.forEach(({ chunk }, i) => {
      const [logTail = '', logBytes, schedulerOutput = '', alive = ''] = fields.slice(4 * i, 4 * i + 4);
      traces.set(chunk, { logTail, logBytes: Number(logBytes), schedulerOutput, aliveAt: readEpoch(alive) });
    });
  }
  return traces;
}
