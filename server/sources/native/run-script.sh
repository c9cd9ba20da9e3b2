# shellcheck shell=bash
# Stands in for the scheduler around a user's batch script: what that writes goes to its own files, and to the log.

# PATH NAME_IN_FOLDER APPENDS. Makes the file, and sets `chunkwatch_file`.
chunkwatch_make() {
  chunkwatch_file=$1
  case $1 in */*) mkdir -p -- "${1%/*}/" ;; esac
  [ ! -d "$1" ] || [ ! "$2" ] || chunkwatch_file=$1/$2
  if [ "$3" = true ]; then : >>"$chunkwatch_file"; else : >"$chunkwatch_file"; fi
}

# It outlives a signal, so that the last words are kept. It is no child of the script, which may wait for all it has.
chunkwatch_copy() {
  set +e
  trap '' TERM INT HUP USR1 USR2 XCPU
  { tee -a -- "$1"; echo "copied $?" >>"$CHUNKWATCH_STATUS"; } <&0 3>&- 4>&- &
}

# These two open the descriptors 3 and 4, with the arguments of chunkwatch_make.
chunkwatch_output() {
  chunkwatch_make "$@"
  chunkwatch_output_file=$chunkwatch_file
  echo copying >>"$CHUNKWATCH_STATUS"
  exec 3> >(chunkwatch_copy "$chunkwatch_file")
}

chunkwatch_errors() {
  chunkwatch_make "$@"
  if [ "$chunkwatch_file" -ef "${chunkwatch_output_file:-}" ]; then exec 4>&3; return; fi
  echo copying >>"$CHUNKWATCH_STATUS"
  exec 4> >(chunkwatch_copy "$chunkwatch_file")
}

exec 3>&1 4>&2
