# shellcheck shell=bash disable=SC2034,SC2154,SC2317
# Tells whether the kernel has killed a process of the chunk for memory. The kernel counts only for the whole job.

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

find_kill_counters() {
  local controllers path
  kill_counters=()
  [ -r /proc/self/cgroup ] || return
  while IFS=: read -r _ controllers path; do
    is_own_cgroup "$path" || continue
    case $controllers in
      *memory*) path=/sys/fs/cgroup/memory$path/memory.oom_control ;;
      '') path=/sys/fs/cgroup$path/memory.events ;;
      *) continue ;;
    esac
    [ ! -r "$path" ] || kill_counters+=("$path")
  done </proc/self/cgroup
}

# Sets `kills`.
count_oom_kills() {
  local path key value
  kills=0
  for path in "${kill_counters[@]}"; do
    while read -r key value; do
      [ "$key" != oom_kill ] || kills=$((kills + value))
    done <"$path"
  done
}

# Whether each kill since the lanes began has ended a chunk. Such a chunk adds a line to the file `victims`.
are_kills_explained() {
  local explained=$kills_before_lanes
  [ ! -e "$victims" ] || while read -r _; do explained=$((explained + 1)); done <"$victims"
  count_oom_kills
  ((explained >= kills))
}

# Sets `oom` to the line that says so, if the chunk may have lost a process. A program can exit with 0 after that.
check_for_oom() {
  local turn
  oom=
  count_oom_kills
  ((kills > kills_before)) || return 0
  [ "$is_lane" ] || { oom=oom; return; }
  # The victim's own lane needs a moment to say so.
  for ((turn = 0; turn < 30; turn++)); do
    ! are_kills_explained || return 0
    if ((code == 128 + 9)) && [ ! "$is_stopped" ]; then
      echo "$attempt" >>"$victims"
      oom=oom
      return
    fi
    [ ! "$signal" ] || break
    sleep 0.1
  done
  oom='oom perhaps'
}
