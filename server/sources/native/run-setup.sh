# shellcheck shell=bash disable=SC2154
# Runs the run file's `setup` or `setupOnce`, as `chunkwatch_key` says, in this shell, and notes the first line of it that fails.

# The line of that number, with those that continue it.
chunkwatch_line() {
  awk -v n="$1" '{ all = all $0 } sub(/\\$/, "", all) { next } NR >= n { print all; exit } { all = "" }' "$chunkwatch_setup"
}

# CODE LINE
chunkwatch_note_setup() { printf '%s-failed %s %s %.200s\n' "$chunkwatch_key" "$1" "$2" "$(chunkwatch_line "$2")" >>"$CHUNKWATCH_STATUS"; }

# CODE LINE FILE COMMAND. What fails within a file or function that `setup` uses is that code's own affair.
chunkwatch_setup_failed() {
  local line=$2 command=$4 error=
  if [ "$3" = "$chunkwatch_launch" ]; then
    # It ended with an error: in its syntax, or in a last line such as `a && b`.
    error=$(bash -n "$chunkwatch_setup" 2>&1 | sed -n "1s/.*$chunkwatch_key: [^0-9]*\([0-9]*\):.*/\1/p")
    line=${error:-$(awk 'NF && !/^[ \t]*#/ { last = NR } END { print last }' "$chunkwatch_setup")}
    command=$(chunkwatch_line "$line")
  elif [ "$3" != "$chunkwatch_setup" ]; then
    return 0
  fi
  # A test that comes out false is no failure, and many an rc file ends in one.
  case $error$1:$command in
    1:'['* | 1:'(('* | 1:'test '* | 1:'command -v '* | 1:'type '* | 1:'which '* | 1:*[./]bashrc | 1:*[._]profile) ;;
    *) chunkwatch_note_setup "$1" "$line" ;;
  esac
}

chunkwatch_setup=$CHUNKWATCH_SCRIPTS/$chunkwatch_key chunkwatch_launch=${BASH_SOURCE[0]} chunkwatch_handles=
# The profile's own handlers stay.
[ "$(trap -p ERR)" ] || trap 'chunkwatch_setup_failed $? $LINENO "${BASH_SOURCE[0]}" "$BASH_COMMAND"' ERR
if ! declare -F command_not_found_handle >/dev/null; then
  chunkwatch_handles=yes
  # For what the trap does not see, as in `eval "$(conda shell.bash hook)"`.
  # shellcheck disable=SC2317
  command_not_found_handle() {
    echo "${BASH_SOURCE[1]}: line ${BASH_LINENO[0]}: $1: command not found" >&2
    [ "${BASH_SOURCE[1]}" != "$chunkwatch_setup" ] || sed -n "${BASH_LINENO[0]}p" "$chunkwatch_setup" | grep -Eq '\|\||^ *(el)?if ' ||
      chunkwatch_note_setup 127 "${BASH_LINENO[0]}"
    return 127
  }
fi
# shellcheck source=/dev/null
. "$chunkwatch_setup"
case $(trap -p ERR) in *chunkwatch_setup_failed*) trap - ERR ;; esac
[ ! "$chunkwatch_handles" ] || unset -f command_not_found_handle
