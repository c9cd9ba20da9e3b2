import { isPending } from '../../model/cluster/job';
import { keepsNoEndings, type RelayCommands } from '../relay-commands';
import {
  awkTable,
  clock,
  extended,
  order,
  patiently,
  readAnswer,
  readEndings,
  relayVerdict,
  takeSince,
  verySlowly,
} from '../relay-shell';
import { interruptedExit, runLimitExit, terminations } from './endings';
import { backInQueue, dispatch, end, killRequest, requeueRequest, verdictLine } from './history';
import { forms, noJobs } from './listing';
import { alreadySo, bhist, bjobs, bsub, forSubmitting, noHistory, plainly, throttleCommand } from './shell';
import { states } from './states';

const statesThat = (holds: (state: NonNullable<(typeof states)[string]>) => boolean) =>
  Object.entries(states)
    .flatMap(([word, state]) => (state && holds(state) ? word : []))
    .join('|');

// Every release has the wide form. A name without spaces is followed at once by the time of submission.
const list = `${plainly}
answer=$(${patiently} ${bjobs} ${forms.wide.flags} 2>&1) || { printf '%s\\n' "$answer" | grep -E '${extended(noJobs)}' >/dev/null && exit; echo "$answer" >&2; exit 1; }
${readAnswer(`/${extended(noJobs)}/ { rows++ }
$1 !~ /^[0-9]+$/ || $3 !~ /^[A-Z_]+$/ { next }
{ rows++ }
$8 ~ /^[0-9\\/]+-[0-9:]+$/ && $3 !~ /^(${statesThat((state) => state === 'ended')})$/ {
  name = $7; task = 1
  if (match(name, /[[][0-9]+]$/)) { task = substr(name, RSTART + 1, RLENGTH - 2); name = substr(name, 1, RSTART - 1) }
  print $1, name, task, ($3 ~ /^(${statesThat(isPending)})$/ ? "waiting" : "started")
}
END { exit !rows }`)}`;

const causes = Object.entries(terminations).map(
  ([cause, verdict]) => [cause, verdict === 'requeued' ? 'again' : relayVerdict(verdict)] as const,
);

const matches = (pattern: RegExp) =>
  pattern.ignoreCase ? `tolower(text) ~ /${extended(pattern).toLowerCase()}/` : `text ~ /${extended(pattern)}/`;

/** It follows `parseHistory`. Each line is taken only when all its folds have been read. */
const verdicts = (isDescendant: boolean) => `${awkTable(
  'causes',
  causes.filter(([, verdict]) => verdict !== 'other' && !isDescendant),
)}
function verdict(  status) {
  if (last == "") return "again"
  if (last ~ /^Done/) return "exited"
  if (named != "") return named
  if (killed) return "cancelled"
  status = last
  if (!sub(/^Exited (with exit code|by (LSF )?signal) /, "", status) || status !~ /^[0-9]/) return started ? "other" : "cancelled"
  status += last ~ /^Exited by/ ? 128 : 0
  if (status == ${runLimitExit}) return "time"
  return ${isDescendant ? `status == ${interruptedExit} && limited ? "memory" : ` : ''}status > 128 && status <= 192 ? "other" : "exited"
}
function flush() { if (name != "") tell(name, task, verdict()); name = last = named = ""; killed = started = leaving = limited = 0 }
function take(text,  cause) {
  if (text ~ /^Job <[0-9]/) {
    flush(); task = 1
    if (match(text, /^Job <[0-9]+[[]/)) task = substr(text, RLENGTH + 1) + 0
    if (sub(/^[^>]*>, Job Name </, "", text)) { sub(/([[][0-9]+])?>, User <.*/, "", text); name = text }
    return
  }
  if (text ~ /^([A-Z ]* )?MEMLIMIT[A-Z ]*$/) limited = 1
  if (!sub(/^[A-Z][a-z][a-z] [A-Z][a-z][a-z] [ 0-9:]+: +([[][0-9]+] +)?/, "", text)) return
  if (${matches(verdictLine)} && match(text, /TERM_[A-Z_]+/) && text !~ /TERM_UNKNOWN/) {
    cause = substr(text, RSTART, RLENGTH); cause = cause in causes ? causes[cause] : "other"
  }
  if (${matches(requeueRequest)}) { leaving = last == ""; last = named = ""; killed = started = 0 }
  else if (${matches(dispatch)} || ${matches(backInQueue)} || cause == "again") {
    last = named = ""; killed = leaving = 0; started = ${matches(dispatch)}
  } else if (!leaving) {
    if (last == "" && ${matches(end)}) last = text
    if (named == "") named = cause
    if (${matches(killRequest)}) killed = 1
  }
}
sub(/^${' '.repeat(21)}(${' '.repeat(5)})?/, "") { line = line $0; next }
{ take(line); line = $0 }
END { take(line); flush() }`;

const endings = (isDescendant: boolean) => `${plainly}
${clock}
${takeSince}
answer=$(${verySlowly} ${bhist('"$(clock "$since" %Y/%m/%d/%H:%M)"')} 2>&1) || case $? in
  127) exit ${keepsNoEndings} ;;
  *) [[ $answer == *'${noHistory.source}'* ]] || { echo "$answer" >&2; exit 1; } ;;
esac
${readEndings(verdicts(isDescendant))}`;

const reported = (verdict: string) =>
  `^(${causes.flatMap(([cause, meant]) => (meant === verdict ? cause : [])).join('|')}): `;

/** A job that started again has several reports, and only the last one counts. So any sign of that comes first. */
const notices: RelayCommands['notices'] = [
  [`${reported('again')}|^Successfully completed`, 'other'],
  ...(['cancelled', 'memory', 'time', 'node'] as const).map((verdict): RelayCommands['notices'][number] => [
    reported(verdict),
    verdict,
  ]),
  ['^TERM_[A-Z_]+: ', 'other'],
  [`^Exited with exit code ${runLimitExit}[.]`, 'time'],
];

// At some sites a refusal exits 0.
const submitWith = (flags: string) => `${forSubmitting}
said=$(${patiently} ${bsub(flags)} 2>&1); code=$?
echo "$said"; [[ $said != *'Job not submitted'* ]] && exit $code`;

// To LSF, the id 0 means all of the user's jobs.
const onJob = (command: string) => `[ "$1" -gt 0 ] || exit\n${plainly}\n${order(command, alreadySo)}`;

export const relayOf = (isDescendant: boolean): RelayCommands => ({
  list,
  endings: endings(isDescendant),
  notices,
  submit: () => submitWith(''),
  // It takes whole minutes. volclava takes no year, and a time that has just passed would be next year's.
  submitLater: () =>
    `${clock}\n${submitWith(`-b "$(clock $(($(date +%s) + $1 + 69)) ${isDescendant ? '' : '%Y:'}%m:%d:%H:%M)"`)}`,
  // LSF refuses an id that it has forgotten, which it does only after CLEAN_PERIOD.
  submitAfter: () =>
    `ended=; for id; do ended="\${ended:+$ended && }ended($id)"; done\n${submitWith('${ended:+-w "$ended"}')}`,
  dependentIsArray: isDescendant,
  mail: () => submitWith('-J "$2" -u "$1" -N'),
  cancel: onJob('bkill "$1"'),
  setThrottle: onJob(throttleCommand('"$1"', '"$2"')),
});
