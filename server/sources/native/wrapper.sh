#!/bin/bash
# Runs one task of a job array, which is one chunk or several in turn, and reports on each in a status file.
# It must work with bash 3.2 and BSD's tools.
#   wrapper.sh RUN_DIR ARRAY JOB_ID TASK NODE
# The command stays in this script's process group: on many sites that group is all that a kill reaches.

array=$2 job=$3 task=$4 node=$5
own=$1/_chunkwatch
# A step's own folder lies within the one that all steps share.
export CHUNK_RUN_DIR=${1%/_chunkwatch/steps/*} CHUNKWATCH_JOB=$3 CHUNKWATCH_ARRAY=$own/arrays/$array
scripts=${0%/*}

# Sets `now`, without starting a process where bash is new enough.
chunkwatch_clock() { now=${EPOCHREALTIME:-$(date +%s.%N)}; }

# Part of the command's own shell, and of any bash that it starts.
# shellcheck disable=SC2317
phase() { chunkwatch_phase "$@"; }

# shellcheck disable=SC2317
chunkwatch_phase() {
  local now name="$*"
  chunkwatch_clock
  printf 'phase %s %s\n' "$now" "${name//[[:cntrl:]]/ }" >>"$CHUNKWATCH_STATUS"
}

# NAME NUMBER [UNIT]. A program of the user's that has this name comes first.
# shellcheck disable=SC2317
metric() {
  if type -P metric >/dev/null; then command metric "$@"; return; fi
  local now name=${1:-}
  chunkwatch_clock
  printf 'at %s metric %s %s\n' "$now" "${name//[[:space:]]/_}" "${2:-}${3:+ $3}" >>"$CHUNK_METRICS"
}

note() { printf '%s\n' "$*" >>"$CHUNKWATCH_STATUS"; }

# Only one job ever runs an attempt. That job may come again, when the scheduler requeues it.
claim() {
  local line mine='' ended=''
  (set -C && echo "claim $job" >"$CHUNKWATCH_STATUS") 2>/dev/null && return
  [ -e "$CHUNKWATCH_STATUS" ] || { echo "chunkwatch: cannot write $CHUNKWATCH_STATUS" >&2; exit 1; }
  while read -r line; do
    case $line in
      "claim $job") mine=yes ;;
      revoked | succeeded | marked) return 1 ;;
      start\ *) ended= ;;
      signal\ *) ended=by-signal ;;
      end\ *) [ "$ended" ] || [ "${line##* }" -gt 128 ] || ended=by-itself ;;
    esac
  done <"$CHUNKWATCH_STATUS"
  # In a shared job such an end is final at once, so by now the chunk may be running in another.
  [ "$ended" != by-itself ] || ! grep -q '"grouped":true' "$own/arrays/$array/array.json" || return 1
  [ "$mine" ]
}

# A cgroup that is not the job's own also counts other people's processes.
is_own_cgroup() {
  local number=${job%%[!0-9]*}
  case $1/ in
    # Slurm names it by another id than the array's. Local jobs may all lie within one Slurm job.
    */job_[0-9]* | *slurmstepd.scope/*/step_*) [ ! "${LOCAL_JOB_ID:-}" ] ;;
    # 123.4, job.123.4.1700000000, 123[4].server, and pbspro-123\x5b4\x5d.server.slice
    *[/.]"$number"[./[]* | */pbspro-"$number"[.\\]*) ;;
    *) false ;;
  esac
}

# Sets `kills` to the number of processes that the kernel has killed for memory in this job's own cgroup.
count_oom_kills() {
  local controllers path key value
  kills=0
  [ -r /proc/self/cgroup ] || return
  while IFS=: read -r _ controllers path; do
    is_own_cgroup "$path" || continue
    case $controllers in
      *memory*) path=/sys/fs/cgroup/memory$path/memory.oom_control ;;
      '') path=/sys/fs/cgroup$path/memory.events ;;
      *) continue ;;
    esac
    [ -r "$path" ] || continue
    while read -r key value; do
      [ "$key" != oom_kill ] || kills=$((kills + value))
    done <"$path"
  done </proc/self/cgroup
}

# Adds the memory of a process and its descendants to `used`, in kB. `most` catches a spike between samples.
measure() {
  local status file child children pattern='VmHWM:[[:space:]]*([0-9]+).*VmRSS:[[:space:]]*([0-9]+)'
  # In one piece: line by line, the kernel writes the file anew in between, and figures get spliced.
  IFS= read -r -d '' status <"/proc/$1/status"
  if [[ $status =~ $pattern ]]; then
    ((BASH_REMATCH[1] <= most)) || most=${BASH_REMATCH[1]}
    used=$((used + BASH_REMATCH[2]))
  fi
  for file in "/proc/$1"/task/*/children; do
    children=
    read -r children <"$file"
    for child in $children; do measure "$child"; done
  done
}

measure_without_proc() {
  local group rss
  while read -r group rss; do
    [ "$group" != $$ ] || used=$((used + rss))
  done < <(ps -A -o pgid= -o rss=)
}

# Reports the peak as it grows, and shows that the job lives: a job that is killed outright says nothing else.
sample() {
  local used most=0 reported=0 turn=0 pause sleeper
  trap '' USR1
  trap '((most <= reported)) || note "peak $most"; kill "$sleeper"; exit' TERM
  while kill -0 "$1"; do
    turn=$((turn + 1))
    if ((turn <= 10)); then pause=0.1; elif ((turn <= 40)); then pause=0.5; else pause=2; fi
    sleep $pause &
    sleeper=$!
    wait $sleeper
    used=0
    if [ -r "/proc/$$/task/$$/children" ]; then measure "$1"; else measure_without_proc; fi
    ((used <= most)) || most=$used
    if ((most > reported + reported / 10)); then note "peak $most"; reported=$most; fi
    if [ "${CHUNKWATCH_WARN_AFTER:-}" ] && ((SECONDS >= CHUNKWATCH_WARN_AFTER)); then kill -USR1 $$; fi
    if ((turn % 5 == 0 && turn > 10)); then chunkwatch_clock; echo "$now" >"$CHUNKWATCH_STATUS.alive"; fi
  done
}

# shellcheck disable=SC2317
forward() {
  [ "$signal" ] && return
  signal=$1
  note "signal $1"
  # The whole group, where this script leads it.
  kill -TERM -- -$$ 2>/dev/null || kill -TERM "$command" 2>/dev/null
}

# The soft limit has passed. The command may save its work; one that does not handle the signal ends.
# shellcheck disable=SC2317
warn() {
  [ "$warned" ] && return
  # The sampler repeats it, and bash loses the code of a command that ends just as a trapped signal comes.
  trap '' USR1
  warned=yes
  note warned
  # A batch script that asks for the signal passes it on as it sees fit.
  { [ ! -e "$scripts/script" ] && kill -USR1 -- -$$; } 2>/dev/null || kill -USR1 "$command" 2>/dev/null
}

report_outputs() {
  local name file kept_as checksum bytes is_whole=yes
  while IFS=$'\t' read -r name file kept_as; do
    if [ "$kept_as" ] && [ -f "$CHUNK_OUT/$file" ]; then
      continue
    elif [ -f "$CHUNK_OUT/$file" ] && read -r checksum bytes _ < <(cksum <"$CHUNK_OUT/$file"); then
      note "output $bytes $checksum $name"
    else
      note "missing $file"
      is_whole=
    fi
  done <"$scripts/outputs"
  [ "$is_whole" ] && [ "$kills" -le "$kills_before" ] || return 0
  while IFS=$'\t' read -r name file kept_as; do
    [ "$kept_as" ] || continue
    # shellcheck source=server/sources/native/keep.sh
    . "$scripts/keep.sh"
    keep "$CHUNK_OUT/$file" "${!kept_as}" "$own/kept/$bucket/$CHUNK_INDEX.${kept_as##*_}" 2>>"$log" || note "unkept $file"
  done <"$scripts/outputs"
}

# The last value of each metric and the sum of each phase, so that they are final as soon as the chunk is.
report_metrics() {
  local spoiler=
  # A program that was stopped may have written half a number. This spoils a last line that has no end.
  [ ! "$signal$warned" ] && ((code <= 128)) || spoiler=' cut off'
  { LC_ALL=C tr '\r' '\n' <"$CHUNK_METRICS"; echo "$spoiler"; } | LC_ALL=C awk '
    { sub(/^at [^ ]* /, ""); key = $1 " " $2 " " ($1 == "metric" ? $4 : "") }
    { number = tolower($3); sub(/d/, "e", number) }
    $0 == "again" { split("", told); split("", names); split("", seconds); count = 0 }
    NF < 3 || NF > 4 || number !~ /^[-+]?(([0-9]+\.?[0-9]*|\.[0-9]+)(e[-+]?[0-9]+)?|inf|infinity|nan?)$/ { next }
    $1 != "metric" && ($1 != "phase" || number !~ /^[+]?[.0-9]/) { next }
    !(key in told) { if (names[$1]++ >= 50) next; order[++count] = key }
    { told[key] = $1 == "metric" ? $0 : sprintf("phase %s %.6f", $2, seconds[key] += number) }
    END { for (i = 1; i <= count; i++) print "told", substr(told[order[i]], 1, 200) }' >>"$CHUNKWATCH_STATUS"
}

# A batch script's output reaches its files through `tee` (run-script.sh). It is not done until all of it is there.
await_copies() {
  local turn line open has_failed
  for ((turn = 0; turn < 600; turn++)); do
    while read -r line; do
      case $line in
        start\ *) open=0 has_failed= ;;
        copying) open=$((open + 1)) ;;
        copied\ *) open=$((open - 1)); [ "$line" = 'copied 0' ] || has_failed=yes ;;
      esac
    done <"$CHUNKWATCH_STATUS"
    ((open > 0)) || break
    # What the script has left running holds its output open, and would end with a plain job too.
    ((turn != 10)) || { trap '' TERM; kill -TERM -- -$$ 2>/dev/null; trap 'trapped=yes; forward TERM' TERM; }
    sleep 0.1
  done
  [ ! "$has_failed" ] || [ "$code" != 0 ] || code=1
}

# Runs the profile, the setup and the command. Sets `code`, and `reached` to the last of the three that began.
launch() {
  local line
  CHUNKWATCH_SCRIPTS=$scripts bash -l "$scripts/launch" </dev/null >>"$log" 2>&1 8<&- &
  command=$!
  sample $command </dev/null >/dev/null 2>&1 &
  sampler=$!
  # A trapped signal makes `wait` give that signal's code. Only a further one gives the command's, even if it has ended.
  until trapped=''; wait $command; code=$?; [ $code -le 128 ] || [ ! "$trapped" ]; do :; done 2>>"$log"
  kill $sampler 2>/dev/null
  wait $sampler 2>/dev/null
  [ ! -e "$scripts/script" ] || await_copies
  reached=
  while read -r line; do
    case $line in
      start\ *) reached=profile ;;
      loaded) reached=setup ;;
      phase\ *\ run) reached='command' ;;
    esac
  done <"$CHUNKWATCH_STATUS"
}

# Notes the CPU time of the processes that were waited for. `time` is bash's own, and starts none.
timed_launch() {
  { time { launch 2>&9 9>&-; local TIMEFORMAT='cpu %3U %3S'; }; } 9>&2 2>>"$CHUNKWATCH_STATUS"
}

# For a profile that hands over to another shell, as with `exec zsh`. It is no first try, because `exec 3>file` has no
# lasting effect through a function.
launch_without_exec() {
  # shellcheck disable=SC2317
  exec() {
    if ! shopt -q login_shell || ((BASH_SUBSHELL > 0)); then builtin exec "$@"; return; fi
    (($# == 0)) || echo "chunkwatch passed over this line of the login profile: exec $*" >&2
  }
  export -f exec
  timed_launch
  unset -f exec
}

run_chunk() {
  local attempt seems_done='' bucket=$(((CHUNK_INDEX - 1) / 1000))
  attempt=$bucket/$CHUNK_INDEX.$array
  log=$own/logs/$attempt.log
  export CHUNKWATCH_STATUS=$own/status/$attempt CHUNK_OUT=$own/out/$attempt
  export CHUNK_WORK=$own/work/$bucket/$CHUNK_INDEX$CHUNKWATCH_BASIS CHUNK_METRICS=$own/logs/$attempt.metrics
  [ ! -e "$scripts/bin/inputs" ] || export CHUNK_INPUTS=$own/logs/$attempt.inputs

  claim || return 0
  chunkwatch_clock
  note "start $now ${node:-$HOSTNAME}"
  count_oom_kills
  kills_before=$kills
  if [ -e "$CHUNK_OUT" ]; then
    rm -rf "$CHUNK_OUT"
    # The scheduler has requeued the job. Its series go on, and its phases begin anew.
    [ ! -s "$CHUNK_METRICS" ] || printf ' cut off\nagain\n' >>"$CHUNK_METRICS"
  fi
  mkdir -p "$CHUNK_OUT" "$CHUNK_WORK" || exit 1

  timed_launch
  [ "$reached" != profile ] || [ "$signal$warned" ] || launch_without_exec
  [ "$reached" != profile ] || note unloaded
  [ "$code" != 0 ] || [ ! -e "$own/logs/$attempt.inputs.unknown" ] || code=1
  chunkwatch_clock

  count_oom_kills
  [ "$kills" -le "$kills_before" ] || note oom
  [ ! -s "$CHUNK_METRICS" ] || report_metrics
  [ "$code" != 0 ] || [ "$reached" != command ] || [ "$signal" ] || seems_done=yes
  # Many programs answer the warning by saving a checkpoint and exiting with 0.
  if [ "$seems_done" ] && [ "$warned" ] && [ -e "$scripts/continues" ]; then note paused; seems_done=; fi
  if [ "$seems_done" ]; then
    report_outputs
    # Spares chunkwatch from reading the log of every chunk that succeeds.
    [ ! -s "$log" ] || case $(tail -c 4096 "$log" | LC_ALL=C tr -d '\0') in *[Mm]emory* | *alloc*) note mentions-memory ;; esac
    note "end $now 0"$'\n'succeeded
  else
    note "end $now $code"
    worst=$((code > 0 ? code : 1))
  fi
  [ ! -e "$CHUNKWATCH_STATUS.alive" ] || rm -f "$CHUNKWATCH_STATUS.alive"
}

signal='' warned='' command='' worst='' CHUNKWATCH_STATUS=/dev/null
for name in TERM INT HUP USR2 XCPU; do
  # shellcheck disable=SC2064
  trap "trapped=yes; forward $name" $name
done
trap 'trapped=yes; warn' USR1
export -f phase metric chunkwatch_phase chunkwatch_clock

while [ ! "$signal$warned" ] && read -r _ variables <&8; do
  CHUNKWATCH_BASIS=
  eval "export $variables"
  export CHUNKWATCH_VARIABLES=$variables
  worst=${worst:-0}
  run_chunk
done 8< <(trap '' TERM; LC_ALL=C grep -a "^$task " "$own/arrays/$array/tasks")
[ "$worst$signal" ] || { echo "chunkwatch: array $array has no task $task" >&2; exit 1; }

# The scheduler then records the signal, which on some is the only sign of a kill at a limit.
[ ! "$signal" ] || { trap - "$signal"; kill -"$signal" $$; }
# Grid Engine requeues a job that exits 99, parks one that exits 100, and reads higher codes as signals.
[ "$worst" -lt 99 ] || worst=1
exit "$worst"
