/** Reads what the jobs have written. Only unsettled attempts are asked about, so the cost follows what is going on. */
import type { Host } from '../../hosts/host';
import type { Report } from '../../model/attempt/attempt';
import { batches, groupBy } from '../../model/lists';
import type { Range } from '../../model/ranges';
import type { Run } from '../../model/run/run';
import { quote } from '../../model/text';
import { inSlices } from '../../system/timing';
import type { AttemptKey, PlacedAttempt, RawTraces, Stretch } from '../launcher';
import { attemptName, bucketOf, bucketSize, ownPath } from './layout';
import { parseReport, readEpoch } from './report';

const enter = (run: Run) =>
  `cd ${quote(ownPath(run))} 2>/dev/null || { echo ${quote(`The run's folder cannot be opened: ${run.folder}`)} >&2; exit 1; }`;

// Each file comes after a NUL and its name, and without any NUL of its own. `scan BUCKET ARRAY FROM TO...` lists the
// folder instead of trying each name: that is one request to a file server, and it makes NFS forget that a file was missing.
const readers = `
show() {
  [ -e "status/$1" ] || return 0
  printf '\\0%s\\n' "\${1#*/}"
  while IFS= read -r -d '' text; do printf %s "$text"; done <"status/$1" || exit
  printf %s "$text"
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

/** A range is cut where it passes from one bucket's folder to the next. */
function scansOf({ array, chunks }: Stretch): string[] {
  const pieces: Range[] = [];
  for (const [first, last] of chunks) {
    for (let from = first, to; from <= last; from = to + 1) {
      to = Math.min(last, (bucketOf(from) + 1) * bucketSize);
      pieces.push([from, to]);
    }
  }
  return [...groupBy(pieces, ([from]) => bucketOf(from))].map(([bucket, own]) =>
    ['scan', bucket, array, ...own.flat()].join(' '),
  );
}

export async function readReports(host: Host, run: Run, known: readonly AttemptKey[], unknown: readonly Stretch[]) {
  const scans = unknown.flatMap(scansOf);
  const shows = known.map((attempt) => `show ${attemptName(attempt)}`);
  // Without dd, each small write would be a packet of its own.
  const script = [
    enter(run),
    readers,
    'set -o pipefail; {',
    ...shows,
    ...scans,
    'true; } | dd ibs=32k obs=32k 2>/dev/null',
  ];
  const { stdout } = await host.must(script.join('\n'));
  const reports = new Map<number, Report>();
  await inSlices(stdout.toString().split('\0').slice(1), (files) => {
    for (const file of files) {
      // What follows the last line's end is still being written.
      const [name = '', ...lines] = file.split('\n').slice(0, -1);
      if (lines.length > 0) reports.set(Number.parseInt(name, 10), parseReport(lines));
    }
  });
  return reports;
}

export async function revoke(host: Host, run: Run, attempts: readonly AttemptKey[]): Promise<void> {
  for (const batch of batches(attempts, 1000)) {
    // Whether each was taken shows in the next reading of its status.
    const names = batch.map(attemptName).join(' ');
    await host.must(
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
    const fields = (await host.must([enter(run), tracer, ...calls].join('\n'))).stdout.toString().split('\0');
    batch.forEach(({ chunk }, i) => {
      const [logTail = '', logBytes, schedulerOutput = '', alive = ''] = fields.slice(4 * i, 4 * i + 4);
      traces.set(chunk, { logTail, logBytes: Number(logBytes), schedulerOutput, aliveAt: readEpoch(alive) });
    });
  }
  return traces;
}
