# shellcheck shell=bash disable=SC2034,SC2154,SC2317
# What the job does when the scheduler signals it.

stop_signals=(TERM INT HUP USR2 XCPU)

# Gives it to each chunk once: through the whole group where this script leads that, or else by way of the lanes.
pass_on() {
  # A batch script that asks for the warning passes it on as it sees fit.
  if [ "$1$has_script" = USR1yes ] || ! kill -0 -- -$$; then
    kill "-$1" "${children[@]}"
  elif [ ! "$is_lane" ]; then
    kill "-$1" -- -$$
  fi
} 2>/dev/null

forward() {
  [ "$signal" ] && return
  signal=$1
  note "signal $1"
  pass_on TERM
}

# The soft limit has passed. The command may save its work; one that does not handle the signal ends.
warn() {
  [ "$warned" ] && return
  # The sampler repeats it, and bash loses the code of a command that ends just as a trapped signal comes.
  trap '' USR1
  warned=yes
  note warned
  pass_on USR1
}

trap_signals() {
  local name
  for name in "${stop_signals[@]}"; do
    # shellcheck disable=SC2064
    trap "trapped=yes; forward $name" "$name"
  done
  trap 'trapped=yes; warn' USR1
  # The chunks go on even if their sampler has died.
  trap : PIPE
}

# Sets `code`. A trapped signal makes `wait` give that signal's code. Only a further one gives the child's, even if it has ended.
await() {
  until trapped=''; wait "$1"; code=$?; [ $code -le 128 ] || [ ! "$trapped" ]; do :; done
  # Bash has lost the code of a child that ended just as the signal came.
  ((code >= 0)) || code=$((128 + 15))
}
