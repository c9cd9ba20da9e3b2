import { isPending } from '../../model/cluster/job';
import { keepsNoEndings, type RelayCommands } from '../relay-commands';
import {
  awkTable,
  clock,
  order,
  patiently,
  readAnswer,
  readEndings,
  relayNotices,
  relayVerdict,
  takeSince,
} from '../relay-shell';
import { dueTo, endedStates, endingOf, notices } from './endings';
import { alreadySo, followSbatch, noAccounting, plainly, sacct, sbatch, squeue, throttleCommand } from './shell';
import { liveStates } from './states';

const asking = `${followSbatch}\n${plainly}`;

const ends = Object.keys(endedStates);
const waits = Object.entries(liveStates).flatMap(([word, state]) => (state && isPending(state) ? word : []));

const list = `${asking}
answer=$(${patiently} ${squeue} -t all -O 'ArrayJobID:|,ArrayTaskID:|,State:|,Name:') || exit
${readAnswer(
  `NF >= 4 && $1 ~ /^[0-9]+$/ { rows++ }
NF == 4 && $1 ~ /^[0-9]+$/ && $4 ~ /^[^ \\t]+$/ && $3 !~ /^(${ends.join('|')})$/ {
  sub(/%.*/, "", $2)
  print $1, $4, ($2 == "N/A" ? 1 : $2), ($3 ~ /^(${waits.join('|')})$/ ? "waiting" : "started")
}
END { exit NR && !rows }`,
  "-F '|'",
)}`;

// A step has its own row, after its job's. sacct writes an exit as "code:signal", and squeue as `wait` gave it.
const verdicts = `${awkTable(
  'verdicts',
  ends.map((word) => [word, relayVerdict(endingOf(word)?.verdict)]),
)}
NF == 4 && $1 ~ /^[0-9]/ {
  job = $1; isStep = sub(/[.].*/, "", job); sub(/ .*/, "", $2)
  tasks = job; if (!sub(/^[^_]*_[[]?/, "", tasks)) tasks = 1
  sub(/[]%].*/, "", tasks)
  if (isStep) { if ($2 == "OUT_OF_MEMORY" && ended[job] != "") tell(ended[job], tasks, "memory"); next }
  signal = split($3, status, ":") > 1 ? status[2] : status[1] % 128
  if ($2 in verdicts) tell($4, tasks, verdicts[$2] == "exited" && signal > 0 ? "other" : verdicts[$2])
  else if (ended[job] != "" || $2 ~ /^REQUEUE/) tell($4, tasks, "again")
  ended[job] = $2 in verdicts ? $4 : ""
}`;

// A search by time leaves out the tasks that were cancelled before they could start, unless it names their state.
const endings = `${asking}
${clock}
${takeSince}; names=$(IFS=,; echo "$*")
records() { ${patiently} ${sacct} --name="$names" -S "$(clock "$since" %Y-%m-%dT%H:%M:%S)" "$@" -n -P -D -o JobID,State,ExitCode,JobName 2>&1; }
answer=$(records -X -E now -s CANCELLED && records)
code=$?
if [ $code != 0 ]; then
  [ $code = 127 ] || printf %s "$answer" | grep -qi '${noAccounting.source}' || { echo "$answer" >&2; exit 1; }
  code=${keepsNoEndings}
  answer=$(${patiently} ${squeue} -t all -n "$names" -O 'JobArrayID:|,State:|,exit_code:|,Name:') || exit
fi
${readEndings(verdicts, "-F '|'")} && exit $code`;

export const relay: RelayCommands = {
  list,
  endings,
  notices: [...relayNotices(notices, (state) => state && endingOf(state)?.verdict), [dueTo(''), 'other']],
  submit: (request) => `${followSbatch}\n${sbatch(request)}`,
  submitLater: (request) => `${followSbatch}\n${sbatch(request, '--begin="now+$1"')}`,
  // A job that Slurm has forgotten counts as ended.
  submitAfter: (request) =>
    `${followSbatch}\nids=$(IFS=:; echo "$*")\n${sbatch(request, '${ids:+"--dependency=afterany:$ids"}')}`,
  mail: (request) => `${followSbatch}\n${sbatch(request, '--job-name="$2" --mail-user="$1" --mail-type=END')}`,
  cancel: `${asking}\n${order('scancel "$1"', alreadySo)}`,
  setThrottle: `${asking}\n${order(throttleCommand('"$1"', '"$2"'), alreadySo)}`,
};
