# shellcheck shell=bash disable=SC2016
# Prints this login shell as bash, from which each chunk of the job makes a shell of its own like it.
# A subshell would be cheaper, but all chunks would then have one `$$`, and so the same names for their temporary files.

{ chunkwatch_options=$SHELLOPTS; set +aeuvx; } 2>/dev/null

# Bash sets these anew in every shell, and the wrapper for every chunk.
chunkwatch_is_own() {
  case $1 in
    BASH_ALIASES | BASH_ARG[CV] | BASH_ARGV0 | BASH_CMDS | BASH_COMMAND | BASH_EXECUTION_STRING | BASH_LINENO | BASH_MONOSECONDS) ;;
    BASH_REMATCH | BASH_SOURCE | BASH_SUBSHELL | BASH_TRAPSIG | BASH_VERSINFO | BASH_VERSION | BASH_XTRACEFD) ;;
    BASH | BASHOPTS | BASHPID | SHELLOPTS | SHLVL | _ | CHUNKWATCH_* | chunkwatch_*) ;;
    DIRSTACK | EPOCHREALTIME | EPOCHSECONDS | EUID | FUNCNAME | GROUPS | HISTCMD | LINENO | PIPESTATUS | PPID | PWD | RANDOM | SECONDS | SRANDOM | UID) ;;
    *) [[ ! $1 =~ ^[A-Za-z_][A-Za-z0-9_]*$ ]] ;;
  esac
}

chunkwatch_variables() {
  builtin local chunkwatch_name chunkwatch_names
  builtin echo 'unset -v BASH_ENV'
  while builtin read -r chunkwatch_name; do
    chunkwatch_is_own "$chunkwatch_name" || builtin declare -p "$chunkwatch_name" >/dev/null 2>&1 || builtin echo "unset -v $chunkwatch_name"
  done <<<"$CHUNKWATCH_INHERITED"
  builtin eval "chunkwatch_names=($(builtin printf '"${!%s@}" ' {A..Z} {a..z} _))"
  for chunkwatch_name in "${chunkwatch_names[@]}"; do
    chunkwatch_is_own "$chunkwatch_name" || builtin declare -p "$chunkwatch_name"
  done
  # Those without a value, as after `declare -A seen`, are in no such list.
  builtin declare -p | LC_ALL=C command grep -aE '^declare -[A-Za-z]+ [A-Za-z_][A-Za-z0-9_]*$' | while builtin read -r _ _ chunkwatch_name; do
    chunkwatch_is_own "$chunkwatch_name" || builtin declare -p "$chunkwatch_name" 2>/dev/null
  done
}

chunkwatch_limits() {
  builtin local kind resource
  for kind in S H; do
    for resource in c d f l m n s t u v; do builtin printf 'ulimit -%s -%s ' $kind $resource; builtin ulimit -$kind -$resource; done
  done
}

# Functions and aliases come late, since they may have the names of the builtins that come before them.
# Before `||`, no trap on ERR runs.
{
  builtin printf 'cd -- %q || exit\numask %s\n' "$PWD" "$(builtin umask)"
  chunkwatch_limits
  chunkwatch_variables
  unset -f chunkwatch_is_own chunkwatch_variables chunkwatch_limits chunkwatch_line chunkwatch_note_setup chunkwatch_setup_failed
  unset -f chunkwatch_phase chunkwatch_clock
  builtin shopt -p
  builtin echo '# Functions'
  builtin echo 'shopt -s extglob'
  builtin declare -f
  builtin shopt -p extglob
  builtin echo 'if [ "${CHUNKWATCH_IS_OVER:-}" ]; then :'
  builtin trap -p EXIT
  builtin echo 'fi'
  # What is to be done when the job is ended must not be done when one chunk is.
  builtin trap - EXIT TERM
  builtin trap -p
  builtin alias -p
  builtin echo "set -o ${chunkwatch_options//:/ -o }"
  builtin echo '# The end.'
} || :
