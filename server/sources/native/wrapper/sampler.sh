# shellcheck shell=bash disable=SC2034,SC2154,SC2317
# The processes of one chunk, and their memory.

# PID. Prints the id and the resident kB of that process and of each of its descendants.
family_of() {
  ps -A -o pid= -o ppid= -o rss= | awk -v top="$1" '
    { parent[$1] = $2; size[$1] = $3 }
    END { for (pid in parent) for (up = pid; up in parent && ++steps[pid] < 100; up = parent[up]) if (up == top) print pid, size[pid] }'
}

# SIGNAL. It reaches no neighbour. A process whose parent has ended is known by its environment, where /proc shows that,
# or by being among the `stopped_pids`, the chunk's processes at the time when it was stopped.
signal_chunk() {
  # shellcheck disable=SC2046,SC2086
  kill "-$1" $stopped_pids $(grep -lszxF "CHUNKWATCH_OWNER=$status_file" /proc/[0-9]*/environ | cut -d / -f 3 | grep -vxF "${stopped_pids// /$'\n'}")
} 2>/dev/null

# Adds the memory of a process and its descendants to `used`, in kB. `most` catches a spike between samples.
measure() {
  local text file child children pattern='VmHWM:[[:space:]]*([0-9]+).*VmRSS:[[:space:]]*([0-9]+)'
  # In one piece: line by line, the kernel writes the file anew in between, and figures get spliced.
  IFS= read -r -d '' text <"/proc/$1/status"
  if [[ $text =~ $pattern ]]; then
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
  local kilobytes
  while read -r _ kilobytes; do used=$((used + kilobytes)); done < <(family_of "$1")
}

# Reports the peak as it grows, and shows that the job lives: a job that is killed outright says nothing else.
take_sample() {
  local used=0
  if [ -r "/proc/$$/task/$$/children" ]; then measure "$pid"; else measure_without_proc "$pid"; fi
  ((used <= most)) || most=$used
  if ((most > reported + reported / 200)); then note "peak $most"; reported=$most; fi
  if [ "${CHUNKWATCH_WARN_AFTER:-}" ] && ((SECONDS >= CHUNKWATCH_WARN_AFTER)); then kill -USR1 $$; fi
  if ((turn % 5 == 0 && turn > 10)); then chunkwatch_clock; echo "$now" >"$status_file.alive"; fi
}

# chunkwatch kills one of several chunks that run at once by making this file.
heed_stop_file() {
  if [ "$kill_at" ]; then
    ((SECONDS < kill_at)) || signal_chunk KILL
  elif [ -e "$status_file.stop" ]; then
    stopped_pids=$(family_of "$pid" | awk '{ printf "%s%s", space, $1; space = " " }')
    note "stopped $stopped_pids"
    kill_at=$((SECONDS + 10))
    signal_chunk TERM
  fi
}

# One process watches all the chunks of a lane, so that none starts a process for it. `watch_shell` tells it of each.
sample() {
  local pid='' attempt began most reported turn=99 pause kill_at
  trap '' "${stop_signals[@]}" USR1
  while :; do
    if ((turn >= 40)); then pause=2; elif ((BASH_VERSINFO[0] < 4)); then pause=1; elif ((turn >= 10)); then pause=0.5; else pause=0.1; fi
    began=$SECONDS
    # Only one byte of padding is waited for: a time-out may swallow what it interrupts.
    if read -r -t $pause -n 1 _; then
      read -r pid attempt
      status_file=$own/status/$attempt most=0 reported=0 turn=0 kill_at=
    # The pipe is closed. To bash 3.2 a time-out looks the same, but takes a second.
    elif (($? == 1 && SECONDS == began)); then
      return
    elif [ "$pid" ] && kill -0 "$pid"; then
      turn=$((turn + 1))
      take_sample
      ((at_once == 1 || turn < 10)) || heed_stop_file
    else
      pid='' turn=99
    fi
  done
}

# It is no child, so that a `wait` for one that bash has forgotten comes to an end.
start_sampler() { exec 5> >(sample <&0 >/dev/null 2>&1 7>&- 8<&- &); }

watch_shell() { echo "   $1 $attempt" >&5; } 2>/dev/null
