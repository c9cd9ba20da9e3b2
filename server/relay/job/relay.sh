#!/bin/bash
# The relay: a job of a few seconds that carries a run on while chunkwatch is away. docs/relay.md gives the protocol.
#   relay.sh job    takes a turn, unless chunkwatch is about
#   relay.sh tend   only sees to it that the relay's own jobs are in the queue, or gone from it
# It must work with bash 3.2, any POSIX awk and BSD's tools.

# site.sh sets these, and has the scheduler's commands.
stem='' keeper='' since='' every='' poll='' lease='' patience=''

# Sets `turn` to the latest, and succeeds if that leaves something to do.
read_turn() {
  turn=$(printf '%s\n' turns/* | LC_ALL=C awk -F / '$2 + 0 > most { most = $2 + 0 } END { print most + 0 }')
  grep -q '^going' "turns/$turn" 2>/dev/null
}

lines_of() { LC_ALL=C awk -F '\t' -v word="$1" '$1 == word' "turns/$turn"; }

# A link is made by one party only, also on NFS. Old turns are deleted, so the one before must still be there.
take_turn() {
  ln "$1" "turns/$((turn + 1))" 2>/dev/null && [ -e "turns/$turn" ] || return
  rm -f "$1"
  turn=$((turn + 1))
}

is_latest() { [ ! -e "turns/$((turn + 1))" ]; }

# The scheduler may be restarting.
read_queue() {
  local wait
  for wait in ${waits:-} 0; do
    queue=$(list) && return
    sleep "$wait"
  done
  return 1
}

# The ids of the listed jobs of this name, or only of those in this state.
ids_of() { LC_ALL=C awk -v name="$1" -v state="${2:-}" '$2 == name && (!state || $4 == state) && !seen[$1]++ { print $1 }' <<<"$queue"; }

# Runs a command in a folder, and keeps its complaint for chunkwatch to show.
try_in() {
  local said folder=$1
  shift
  said=$(cd "$folder" && "$@" 2>&1 </dev/null) && return
  echo "${said:-It failed without a word.}" | tee "${trouble:-/dev/null}" >&2
  return 1
}

# Cancels the waiting jobs of a role, but for the first $2.
keep_only() {
  local id
  for id in $(ids_of "$stem-$1" waiting | sed -n "$(($2 + 1)),\$p"); do cancel "$id" >/dev/null 2>&1; done
}

queue_timer() { [ ! "$every" ] || [ "$(ids_of "$stem-timer" waiting)" ] || try_in jobs/timer submit_timer "$every"; }

# Queues the relay that waits for the live arrays, or, if there are none, for $1 seconds.
queue_successor() {
  local folder name id ids=()
  while IFS=$'\t' read -r _ _ _ folder name _; do
    for id in $(ids_of "$name"); do
      ids+=("$id")
      # If it leaves the queue without a trace, this shows that it was cancelled, and not that it never got there.
      [ -e "$folder/job-id" ] || echo "$id" >"$folder/job-id"
    done
  done < <(lines_of array)
  [ ! "$(ids_of "$stem-relay" waiting)" ] || return 0
  # One that keeps waking to the same state of things, as where dependencies do not work, leaves the run to the timer.
  [ "$(head -n 1 awaited 2>/dev/null)" = "$turn ${ids[*]}" ] || : >awaited
  if ! echo "$turn ${ids[*]}" >>awaited || (($(wc -l <awaited) > 3)); then
    [ "$every" ] || try_in jobs/relay submit_later 1800
  elif ((${#ids[@]} + $1 == 0)); then
    try_in jobs/relay submit_now
  elif ((${#ids[@]} == 0)) || ! (cd jobs/relay && submit_after "${ids[@]}") >/dev/null 2>&1; then
    try_in jobs/relay submit_later "$(($1 + 1))"
  fi
}

tend() {
  local kept=0 code=0
  ! read_turn || [ "${is_idle:-}" ] || kept=1
  read_queue || return 2
  keep_only timer $kept
  keep_only relay $kept
  ((kept)) || return 0
  queue_timer || code=1
  queue_successor "$1" || code=1
  # The run may have ended meanwhile.
  read_turn || tend "$1"
  return $code
}

# While chunkwatch is about, it keeps putting off the end of its lease.
is_chunkwatch_about() {
  local ends began=$SECONDS
  ends=$(cat lease 2>/dev/null)
  while (($(date +%s) < ${ends:-0} && SECONDS - began < lease)); do
    sleep 1
    read_turn || return 0
    case $(cat lease) in "$ends" | '') ;; 0) return 1 ;; *) return 0 ;; esac
  done
  return 1
}

# Another chunkwatch may have adopted the run, or a correction of it may have been cut short.
is_plan_current() {
  { [ ! -e ../keeper ] || [ "$(cat ../keeper)" = "$keeper" ]; } &&
    [ "$(grep -o '"version":[0-9]*' ../run.json | head -n 1)" = "\"version\":$(lines_of going | cut -f 3)" ]
}

# Leaves the next turn in $work, with its arrays. It looks again while some job's end has yet to show.
decide() {
  local names path began=$SECONDS pause=1 plan
  plan=$(lines_of going | cut -f 2)
  names=$(lines_of array | cut -f 5)
  while read_queue && echo "$queue" >"$work/queue"; do
    # shellcheck disable=SC2086
    if [ "$names" ]; then endings "$since" $names; fi >"$work/endings"
    LC_ALL=C awk -v accounting=$? -v now=$((SECONDS - began)) -v is_last_look=$((SECONDS - began > 2 * patience + 30)) \
      -v baton="turns/$turn" -v plan="plans/$plan" -v work="$work" \
      -f baton.awk -f verdict.awk -f stage.awk -f summary.awk -f decide.awk
    case $? in 0) return ;; 3) ;; *) return 1 ;; esac
    while read -r path; do (set -C && echo revoked >"$path") 2>/dev/null; done <"$work/unclaimed"
    sleep $pause
    pause=$((pause < 16 ? 2 * pause : pause))
  done
  return 1
}

# Takes the turn, and only then tells the scheduler. Sets `pause` to when the next relay is due, if no array is live.
carry_out() {
  local path folder
  # A job that is requeued by hand must find its claim gone.
  while read -r path; do echo revoked >>"$path" || return; done <"$work/replaced"
  take_turn "$work/baton" && bash install.sh "turns/$turn" || return
  while IFS=$'\t' read -r _ _ folder; do
    is_latest && try_in "$folder" bash ./submit || pause=300
  done < <(lines_of draft)
}

raise_throttles() {
  local name throttle
  while read -r name throttle; do
    ! is_latest || set_throttle "$(ids_of "$name" | head -n 1)" "$throttle" >/dev/null 2>&1
  done <"$work/throttles"
}

is_week_idle() { [ ! -e "${work:-}/running" ] && [ ! "$(find "turns/$turn" lease -mtime -7 2>/dev/null)" ]; }

take_over() {
  read_turn && bash install.sh "turns/$turn" || return
  if is_plan_current; then
    decide && { [ ! -e "$work/baton" ] || carry_out; } || return
    raise_throttles
    is_latest && tell first-failure || return
    is_week_idle && mv "$work/idle" "$work/end" 2>/dev/null
    [ -e "$work/end" ] || return 0
    tell end
  fi
  # The arrays stay in it, for chunkwatch to learn their throttles.
  lines_of array >"$work/over" && take_turn "$work/over" && rm -f webhook
}

job() {
  trouble=trouble
  rm -f $trouble
  pause=$((lease + poll)) waits="$((patience / 8)) $((patience / 4))"
  if read_turn && read_queue; then queue_timer; fi
  if read_turn && ! is_chunkwatch_about; then
    pause=0
    { mkdir -p drafts && work=$(mktemp -d drafts/XXXXXX) && take_over; } || pause=$((lease + poll))
    read_turn
    # Also where it cannot so much as take its last turn.
    ! is_week_idle || is_idle=yes
    # Those of a relay that was killed may hold arrays, until the next has moved them.
    bash install.sh "turns/$turn" && rm -rf "${work:-}" && find drafts -mindepth 1 -maxdepth 1 -mtime +0 -exec rm -rf {} +
  fi
  tend "$pause"
  # With no listing, it cannot tell whether it has a successor.
  (($? != 2)) || ! read_turn || [ "${is_idle:-}" ] || try_in jobs/relay submit_later 1800
}

# shellcheck disable=SC1091
main() {
  local here=${0%/*}
  # Where a job inherits its submitter's environment, that is what chunks must get too. Elsewhere it needs a login's.
  if [ ! "${CHUNKWATCH_RELAY:-}" ]; then
    # A profile may hand over to another shell.
    # shellcheck disable=SC2317
    exec() { if ! shopt -q login_shell || ((BASH_SUBSHELL > 0)); then builtin exec "$@"; fi; }
    export -f exec
    CHUNKWATCH_RELAY=login bash -l "$0" "$1" </dev/null
    return
  fi
  unset -f exec
  set +eu
  [ "$CHUNKWATCH_RELAY" != login ] || { . "$here/setup.sh"; } >/dev/null
  set +eu
  # A site's wrapper around the submit command may have changed it.
  [ "$1" != job ] || PATH=${CHUNKWATCH_RELAY_PATH:-$PATH}
  # SHLVL would grow from each relay to the next, until bash complains of it in a chunk's log.
  export CHUNKWATCH_RELAY=ready CHUNKWATCH_RELAY_PATH=$PATH SHLVL=1
  cd "$here" && . ./site.sh && . ./tell.sh || return
  if [ "$1" = job ]; then job; else tend "$((lease + poll))"; fi
}

# In one line, so that all of it has been read even if chunkwatch replaces this file meanwhile.
main "$@"; exit
