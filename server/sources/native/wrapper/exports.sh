# shellcheck shell=bash disable=SC2034,SC2154,SC2317
# The functions that the command's own shell gets, and any bash that it starts.

# Sets `now`, without starting a process where bash is new enough.
chunkwatch_clock() { now=${EPOCHREALTIME:-$(date +%s.%N)}; }

phase() { chunkwatch_phase "$@"; }

chunkwatch_phase() {
  local now name="$*"
  # This phase shows that the command has begun, which it has not in `setupOnce`.
  [ "$name${CHUNKWATCH_SAVE_TO:+ once}" != 'run once' ] || return 0
  chunkwatch_clock
  printf 'phase %s %s\n' "$now" "${name//[[:cntrl:]]/ }" >>"$CHUNKWATCH_STATUS"
}

# NAME NUMBER [UNIT]. A program of the user's that has this name comes first.
metric() {
  if type -P metric >/dev/null; then command metric "$@"; return; fi
  local now name=${1:-}
  chunkwatch_clock
  printf 'at %s metric %s %s\n' "$now" "${name//[[:space:]]/_}" "${2:-}${3:+ $3}" >>"$CHUNK_METRICS"
}
