import { isPending } from '../../model/cluster/job';
import { keepsNoEndings, type RelayCommands } from '../relay-commands';
import {
  awkTable,
  beginFlag,
  clock,
  extended,
  order,
  patiently,
  readAnswer,
  readEndings,
  takeSince,
  verySlowly,
} from '../relay-shell';
import { accountingFrom, noRecords } from './accounting';
import { failures, sigkill, sigusr1, sigxcpu } from './endings';
import { qstat, qsub, throttleCommand } from './shell';
import { stateLetters } from './states';

const stateTests = stateLetters.map(
  ([letters, state]) => `s ~ /${letters.source}/ ? "${isPending(state) || state === 'error' ? 'waiting' : 'started'}"`,
);

// Each record is a tag and the text after it. The listing is whole when both `job_info` elements have closed.
const list = `answer=$(${patiently} ${qstat}) || exit
${readAnswer(`BEGIN { RS = "<"; FS = ">" }
$1 ~ /^job_list/ { split("", job); job["tasks"] = 1 }
{ job[$1] = $2; seen[$1]++ }
$1 == "/job_list" && job["JB_name"] ~ /^[^ \\t\\n]+$/ {
  s = job["state"]
  s = ${stateTests.join(' : ')} : "started"
  lines[++n] = job["JB_job_number"] " " job["JB_name"] " " job["tasks"] " " s
}
END { if (seen["/job_info"] < 2 || seen["Queue-List"]) exit 1; for (i = 1; i <= n; i++) print lines[i] }`)}`;

// It follows `endingOf`. A limit that the job did not ask for gives -1.
const verdicts = `${awkTable(
  'meanings',
  failures.flatMap(([meaning, codes]) => codes.map((code) => [code, meaning] as const)),
)}
function limit(name,  text) {
  text = f["category"]
  if (!match(text, "(^|[ ,])" name "=[^ ,]+")) return ""
  text = substr(text, RSTART, RLENGTH); sub(/[^=]*=/, "", text)
  return text
}
function bytes(text,  amount, powers) {
  amount = text + 0
  if (match(text, /[KMGTkmgt]/)) for (powers = index("KMGT", toupper(substr(text, RSTART, 1))); powers--;) amount *= 1024
  return amount
}
function hasUsed(name, used,  parts, n, i, seconds) {
  if (limit(name) !~ /^[0-9]+(:[0-9]+)?(:[0-9]+)?$/) return -1
  for (n = split(limit(name), parts, ":"); i++ < n;) seconds = seconds * 60 + parts[i]
  return f[used] != "" && f[used] + 0 >= seconds - 1
}
function verdict(  failed, meaning, status, most, time, memory, isSignal) {
  failed = f["failed"] + 0; meaning = f["failed"] ~ /^[0-9]/ ? meanings[failed] : ""; status = f["exit_status"] + 0
  if (meaning ~ /again|time|memory/) return meaning
  if (meaning == "limit") {
    most = bytes(limit("h_vmem")) * (f["slots"] == "" ? 1 : f["slots"])
    time = hasUsed("h_rt", "ru_wallclock"); memory = most ? bytes(f["maxvmem"]) >= most * 0.99 : -1
    if (memory < 1 && hasUsed("h_cpu", "cpu") > 0) return "time"
    return memory > 0 || !time ? "memory" : time > 0 || !memory ? "time" : "other"
  }
  if (failed && f["deleted_by"] !~ /^(NONE)?$/) return "cancelled"
  if (meaning == "node") return meaning
  isSignal = failed == 17 || failed == 100
  if (meaning != "status" || isSignal && status <= 0) return "other"
  if (status == ${sigusr1}) return "time"
  if (status == ${sigxcpu}) return hasUsed("s_cpu", "cpu") > 0 ? "time" : "memory"
  return !isSignal || status <= 128 ? "exited" : status == ${sigkill} && f["deleted_by"] == "" ? "cancelled" : "other"
}
function flush() { if (f["jobnumber"] != "") tell(f["jobname"], f["taskid"] + 0 ? f["taskid"] : 1, verdict()); split("", f) }
/^====/ { flush(); next }
{ key = $1; sub(/^[^ ]* */, ""); sub(/ *$/, ""); f[key] = $0 }
END { flush() }`;

const endings = `${clock}
${takeSince}
records() (
${accountingFrom('"$since"', '"$(clock "$since" %Y%m%d%H%M)"', verySlowly)}
)
answer=$(records 2>&1) || case $? in
  127) exit ${keepsNoEndings} ;;
  124) exit 1 ;;
  *) printf %s "$answer" | grep -qE '${extended(noRecords)}' || { echo "$answer" >&2; exit 1; } ;;
esac
${readEndings(verdicts)}`;

const gone = /does not exist|already in deletion/;

export const relay: RelayCommands = {
  list,
  endings,
  notices: [],
  submit: () => qsub('', patiently),
  submitLater: () => `${beginFlag.before}\n${qsub(beginFlag.flag, patiently)}`,
  // A job that Grid Engine has forgotten counts as ended.
  submitAfter: () => `ids=$(IFS=,; echo "$*")\n${qsub('${ids:+-hold_jid "$ids"}', patiently)}`,
  mail: () => qsub('-N "$2" -M "$1" -m e', patiently),
  cancel: order('qdel "$1"', gone),
  setThrottle: order(throttleCommand('"$1"', '"$2"'), gone),
};
