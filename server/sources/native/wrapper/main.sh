# shellcheck shell=bash disable=SC2034,SC2154,SC2317
# Runs one task of a job array, which is one chunk or several, and reports on each in a status file.
#   wrapper.sh RUN_DIR ARRAY JOB_ID TASK NODE
# The files of this folder are joined into that script, with this one last. It must work with bash 3.2 and BSD's tools.
# Chunks stay in its process group: on many sites that group is all that a kill reaches.

run_chunk() {
  eval "export $variables"
  export CHUNKWATCH_VARIABLES=$variables CHUNK_OUT=$out_folder CHUNK_WORK=$work_folder CHUNK_METRICS=$metrics_file
  [ ! "$has_inputs" ] || export CHUNK_INPUTS=$own/logs/$attempt.inputs
  if [ "$login_state" ]; then launch launch; else launch_with_profile launch; fi
  # This ends the sampler in good time. Slurm takes a second longer to free a job that has left a process.
  ((chunk_count > 1)) || exec 5>&-
  check_for_oom
  end_chunk
}

# It begins with the chunk in hand, if there is one.
run_chunks() {
  [ "$status_file" = /dev/null ] || run_chunk
  while begin_next_chunk; do
    [ ! "$setup_once_failure" ] || note "$setup_once_failure"
    run_chunk
  done
}

# A lane is a process that runs chunks in turn, beside the other lanes.
run_lanes() {
  local lane lanes=() turns=$CHUNKWATCH_ARRAY/$task.$$.turns
  # Some file systems have no named pipes.
  mkfifo "$turns" 2>/dev/null || { turns=${TMPDIR:-/tmp}/chunkwatch.$$.$RANDOM && mkfifo -m 600 "$turns"; } || { run_chunks; return; }
  exec 7<>"$turns"
  rm -f "$turns"
  echo >&7
  victims=$CHUNKWATCH_ARRAY/$task.$$.victims kills_before_lanes=$kills_before
  for ((lane = 0; lane < at_once; lane++)); do
    (is_lane=yes children=(); trap_signals; start_sampler; run_chunks; exit "$worst") &
    lanes+=("$!")
    children=("${lanes[@]}") status_file=/dev/null
    [ ! "$signal$warned" ] || break
  done
  for lane in "${lanes[@]}"; do
    await "$lane"
    ((code == 0)) || worst=$code
  done
  [ ! -e "$victims" ] || rm -f "$victims"
}

# The profile or `setupOnce` has ended its shell, and so no chunk can begin. Each ends as the first did.
fail_chunks() {
  local first_log=$log
  while begin_next_chunk; do
    [ ! "$setup_once_failure" ] || note "$setup_once_failure"
    tail -c 65536 "$first_log" >>"$log"
    end_chunk
  done
}

run_after_one_login() {
  until begin_next_chunk || return; log_in; do
    check_for_oom
    end_chunk
    [ "$is_stopped" ] || { fail_chunks; return; }
  done
  if ((at_once > 1 && chunk_count > 1)); then run_lanes; else run_chunks; fi
  log_out
}

array=$2 job=$3 task=$4 node=$5
own=$1/_chunkwatch scripts=${0%/*} at_once=${CHUNKWATCH_AT_ONCE:-1}
unset CHUNKWATCH_AT_ONCE
# A step's own folder lies within the one that all steps share.
export CHUNK_RUN_DIR=${1%/_chunkwatch/steps/*} CHUNKWATCH_JOB=$3 CHUNKWATCH_ARRAY=$own/arrays/$array CHUNKWATCH_SCRIPTS=$scripts
export -f phase metric chunkwatch_phase chunkwatch_clock

has_script='' has_inputs='' has_outputs='' has_setup_once=''
[ ! -e "$scripts/script" ] || has_script=yes
[ ! -e "$scripts/bin/inputs" ] || has_inputs=yes
[ ! -e "$scripts/outputs" ] || [ -s "$scripts/outputs" ] && has_outputs=yes
[ ! -e "$scripts/setupOnce" ] || has_setup_once=yes

status_file=/dev/null signal='' warned='' children=() is_lane='' login_state='' setup_once_failure='' stopped_pids='' worst=0
trap_signals
find_kill_counters
exec 8< <(list_chunks &)
read -r chunk_count <&8
((chunk_count > 0)) || [ "$signal" ] || { echo "chunkwatch: array $array has no task $task" >&2; exit 1; }
start_sampler
if ((chunk_count > 1)) || [ "$has_setup_once" ]; then run_after_one_login; else run_chunks; fi

# The scheduler then records the signal, which on some is the only sign of a kill at a limit.
[ ! "$signal" ] || { trap - "$signal"; kill -"$signal" $$; }
# Grid Engine requeues a job that exits 99, parks one that exits 100, and reads higher codes as signals.
[ "$worst" -lt 99 ] || worst=1
exit "$worst"
