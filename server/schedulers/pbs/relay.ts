import { isPending } from '../../model/cluster/job';
import { keepsNoEndings, type RelayCommands } from '../relay-commands';
import {
  awkTable,
  beginFlag,
  clock,
  isHarmless,
  order,
  patiently,
  readAnswer,
  readEndings,
  relayNotices,
  relayVerdict,
  takeSince,
  verySlowly,
} from '../relay-shell';
import type { Dialect } from './dialects';
import { deletedStatus, limits, notices } from './endings';
import { endedSince, forSubmitting, isGone, plainly, qselect, throttleCommand } from './shell';
import { movedState, states, substates } from './states';

interface Site {
  dialect: Dialect;
  hasHistory: boolean;
  hasThrottle: boolean;
}

/** Sets `known` to the ids, a line each, of the arrays and plain jobs that any of these filters selects. */
const select = (filters: readonly string[]) =>
  `known=$(${filters.map((filter) => `${patiently} ${qselect} ${filter}`.trim()).join(' && ')}) || exit
known=$(printf '%s\\n' "$known" | sed -n 's/[[][0-9]*]/[]/; /^[0-9][^ ]*$/p' | sort -u)`;

/** Sets `answer`, and exits with `none` if there is no job. */
const describe = ({ hasHistory }: Site, filters: readonly string[], none: number) => `${select(filters)}
[ "$known" ] || exit ${none}
read -r -d '' -a ids <<<"$known"
describe() (
  { said=$(${verySlowly} qstat ${hasHistory ? '-x ' : ''}-t -f "\${ids[@]}" 2>&1 >&3); } 3>&1 && exit
  ${isHarmless(isGone)} && printf '\\nSome have gone'
)
answer=$(describe) || exit`;

/**
 * Calls `job()` for each job and task, with its fields in `f`, and fails if the answer cannot be read. `state` is
 * `ended`, `waiting` or `started`, and `moved` says that another server has it.
 */
const blocks = ({ isTorque }: Dialect) => `${awkTable(
  'states',
  Object.entries(states).map(([letter, state]) => [
    letter,
    state === 'ended' ? state : state && isPending(state) ? 'waiting' : 'started',
  ]),
)}
function flush() {
  if (id == "") return
  if (f["job_state"] == "") isBroken = 1
  name = f["Job_Name"]; task = 1; isTask = match(id, /[[][0-9]+]/)
  if (isTask) { task = substr(id, RSTART + 1, RLENGTH - 2); sub(/[[][0-9]+]/, "[]", id)${isTorque ? '; sub("-" task "$", "", name)' : ''} }
  else if (f["job_state"] == "${movedState}") away[id] = f["substate"] == ${substates.finished} ? "ended" : "started"
  moved = id in away
  state = moved ? away[id] : f["job_state"] in states ? states[f["job_state"]] : "started"
  if (isTask || id !~ /[[]/) job()
  split("", f)
}
function take(text,  key) {
  if (sub(/^Job Id: */, "", text)) { flush(); sub(/ .*/, "", text); id = text }
  else if (text ~ /^     ?[A-Za-z0-9_.]+ = /) {
    sub(/^ */, "", text); key = text; sub(/ .*/, "", key)
    if (!(key in f)) f[key] = substr(text, length(key) + 4)
  }
}
sub(/^\\t/, "") { line = line $0; next }
{ take(line); line = $0 }
END { take(line); flush(); if (isBroken || id == "" && line != "Some have gone") exit 1 }`;

const list = (site: Site) => `${plainly}
${describe(site, site.hasHistory ? ['', `-x -s ${movedState}`] : [''], 0)}
${readAnswer(`function job() { if (state != "ended" && name ~ /^[^ ]+$/) lines[++n] = id " " name " " task " " state }
${blocks(site.dialect)}
END { for (i = 1; i <= n; i++) print lines[i] }`)}`;

const tableOf = (name: string, rows: Record<string, string | undefined>) =>
  awkTable(
    name,
    Object.entries(rows).map(([key, verdict]) => [key, relayVerdict(verdict)]),
  );

/** It follows `endingOf`. */
const verdicts = (dialect: Dialect) => `${tableOf('limits', limits)}
${tableOf('statuses', Object.fromEntries(Object.entries(dialect.statuses).map(([status, row]) => [status, row?.[0]])))}
function verdict(  status, limit) {
  status = f["Exit_status"] != "" ? f["Exit_status"] : f["exit_status"]
  if (status !~ /^-?[0-9]+$/) return f["substate"] == ${substates.failed} ? "other" : "cancelled"${
    dialect.echoesArray ? '\n  if (isTask && f["exec_host"] == "") return "other"' : ''
  }
  if (match(f["comment"], /exceeded resource [A-Za-z0-9_]+/)) limit = limits[substr(f["comment"], RSTART + 18, RLENGTH - 18)]
  if (limit == "") limit = statuses[status]
  if (limit == "memory" || limit == "time") return limit
  if (status + 0 == ${deletedStatus} || f["substate"] == ${substates.deleted}) return "cancelled"
  return limit != "" ? limit : status + 0 < 0 || status + 0 > 256 ? "other" : "exited"
}
function job() { if (state == "ended") tell(name, task, moved ? "other" : verdict()) }
${blocks(dialect)}`;

// Without history, the listing still has the ended tasks of a live array, and on Torque those that have just ended.
function endings(site: Site): string {
  const [filters, code] = site.hasHistory
    ? [['', endedSince('"$(clock "$since" %Y%m%d%H%M)"')], 0]
    : [[''], keepsNoEndings];
  return `${plainly}
${site.hasHistory ? `${clock}\n${takeSince}` : 'shift'}
${describe(site, filters, code)}
${readEndings(verdicts(site.dialect))} && exit ${code}`;
}

/** An id that the server has forgotten would make PBS delete the job, and Torque hold it for good. */
const dependencies = ({ isTorque }: Dialect) => `${select([''])}
jobs='' arrays=''
for id; do
  printf '%s\\n' "$known" | grep -Fx -e "$id" >/dev/null || continue
  case $id in *'[]'*) arrays=$arrays:$id ;; *) jobs=$jobs:$id ;; esac
done
${
  isTorque
    ? 'depend=${jobs:+afterany$jobs}${jobs:+${arrays:+,}}${arrays:+afteranyarray$arrays}'
    : 'depend=$jobs$arrays; depend=${depend:+afterany$depend}'
}`;

export function relayOf(site: Site): RelayCommands {
  const { dialect } = site;
  const qsub = (flags: string) => `${forSubmitting(dialect)} ${patiently} qsub ${flags}${flags && ' '}job.sh`;
  return {
    list: list(site),
    endings: endings(site),
    notices: relayNotices(notices, (verdict) => verdict),
    submit: () => qsub(''),
    submitLater: () => `${beginFlag.before}\n${qsub(beginFlag.flag)}`,
    submitAfter: () => `${dependencies(dialect)}\n${qsub('${depend:+-W "depend=$depend"}')}`,
    mail: () => qsub('-N "$2" -M "$1" -m e'),
    cancel: order('qdel "$1"', isGone),
    setThrottle: site.hasThrottle ? order(throttleCommand(dialect, '"$1"', '"$2"'), isGone) : null,
  };
}
