# shellcheck shell=bash disable=SC2034,SC2154,SC2317
# Starts the shells in which the login profile, `setupOnce`, `setup` and the command run.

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
    done <"$status_file"
    ((open > 0)) || break
    ((turn != 10)) || end_leftovers
    sleep 0.1
  done
  [ ! "$has_failed" ] || [ "$code" != 0 ] || code=1
}

# What the script has left running holds its output open, and would end with a plain job too.
end_leftovers() {
  # The group may also hold neighbours, and what `setupOnce` has started.
  if [ "$is_lane$has_setup_once" ]; then signal_chunk TERM; return; fi
  trap '' TERM
  kill -TERM -- -$$ 2>/dev/null
  trap 'trapped=yes; forward TERM' TERM
}

# SCRIPT. It runs in a login shell, or in a copy of the one that the job has had.
run_shell() {
  if [ "$login_state" ]; then
    CHUNKWATCH_OWNER=$status_file CHUNKWATCH_IS_COPY=yes BASH_ENV='' "$BASH" "$scripts/$1" </dev/null 5>&- 7>&- 8<&- 6<<<"$login_state" &
  else
    "$BASH" -l "$scripts/$1" </dev/null 5>&- 7>&- 8<&- &
  fi
  children=("$!")
  watch_shell $!
  # A signal may have come just before there was a shell to get it.
  [ ! "$signal" ] || kill -TERM $!
  await $!
  [ ! "$has_script" ] || await_copies
}

# SCRIPT. Sets `code`, and `reached` to the last of the profile, the setup and the command that began.
# It notes the CPU time of the processes that were waited for. `time` is bash's own, and starts none.
launch() {
  local line TIMEFORMAT='cpu %3U %3S'
  code=1 stopped_pids=
  { time run_shell "$1" >>"$log" 2>&1; } 2>>"$status_file"
  reached='' is_stopped='' stopped_pids=''
  while read -r line; do
    case $line in
      start\ *) reached=profile is_stopped='' stopped_pids='' ;;
      loaded) reached=setup ;;
      phase\ *\ run) reached='command' ;;
      stopped\ *) is_stopped=yes stopped_pids=${line#* } ;;
      setupOnce-failed\ *) setup_once_failure=${setup_once_failure:-$line} ;;
    esac
  done <"$status_file"
}

# SCRIPT. A profile may hand over to another shell, as with `exec zsh`, and is then read again without that. This is no
# first try, because `exec 3>file` has no lasting effect through a function.
launch_with_profile() {
  launch "$1"
  [ "$reached" = profile ] && [ ! "$signal$warned$is_stopped" ] || return 0
  exec() {
    if ! shopt -q login_shell || ((BASH_SUBSHELL > 0)); then builtin exec "$@"; return; fi
    (($# == 0)) || echo "chunkwatch passed over this line of the login profile: exec $*" >&2
  }
  export -f exec
  launch "$1"
  unset -f exec
}

# FILE. Leaves out the variables, options and limits that a new shell has anyway, since every chunk would pay for reading them.
# It takes only lines that are whole settings, and only before the functions.
without_inherited() {
  CHUNKWATCH_INHERITED='' BASH_ENV='' "$BASH" "$scripts/save-shell.sh" | LC_ALL=C awk '
    !is_saved {
      if (/^(declare -[-ix] [A-Za-z0-9_]+="[^"\\]*"|(shopt|ulimit) [-A-Za-z0-9_ ]+)$/ && !/ BASH_ENV=| OLDPWD=/) is_inherited[$0] = 1
      next
    }
    $0 == "# Functions" { is_past = 1 }
    is_past || !($0 in is_inherited)' - is_saved=1 "$1"
}

# Runs the profile and `setupOnce`, on the time and in the log of the chunk in hand.
# Sets `login_state` to the bash that makes another shell like that one (save-shell.sh).
log_in() {
  local saved=$CHUNKWATCH_ARRAY/$task.$$.shell
  # It holds the whole environment, which is for no one else to read.
  (umask 077 && : >"$saved")
  CHUNKWATCH_SAVE_TO=$saved CHUNKWATCH_INHERITED=$(awk 'BEGIN { for (name in ENVIRON) print name }') launch_with_profile login
  login_state=$(without_inherited "$saved")
  rm -f "$saved"
  [ "$code" = 0 ] && [ ! "$is_stopped" ] && [[ $login_state == *'# The end.' ]] && return
  login_state=
  return 1
}

# What the profile or `setupOnce` has left to a trap on EXIT.
log_out() {
  CHUNKWATCH_IS_OVER=yes BASH_ENV='' "$BASH" -c '. /dev/fd/6' </dev/null 5>&- 7>&- 8<&- 6<<<"$login_state"
}
