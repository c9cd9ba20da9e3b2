# shellcheck shell=bash
# In a later step: writes the chunk's $CHUNK_INPUTS, and makes sure that every file in it is as its job left it.

# Prints the lines of that table, each after the size of its file, which is - where none was recorded.
# Each word of CHUNKWATCH_INPUTS is FILE:GROUP. A `keep` path may begin with ~, which only the cluster can expand.
chunkwatch_inputs() {
  local place
  for place in $CHUNKWATCH_INPUTS; do
    LC_ALL=C awk -F '\t' -v OFS='\t' -v group="${place#*:}" '$1 == group {
      if ($5 ~ /^~\//) $5 = ENVIRON["HOME"] substr($5, 2)
      print substr($0, length($1) + 2)
    }' "$CHUNKWATCH_ARRAY/inputs/${place%:*}" || return
  done
}

# Says what is wrong with the first input that is missing or has another size. It ends with that file's path.
chunkwatch_wrong_input() {
  { LC_ALL=C cut -f 4 "$CHUNK_INPUTS.sized" | tr '\n' '\0' | xargs -0 wc -c -- 2>/dev/null || true; } | LC_ALL=C awk -F '\t' '
    !listed { sub(/^ +/, ""); at = index($0, " "); sizes[substr($0, at + 1)] = substr($0, 1, at - 1); next }
    !($4 in sizes) || ($1 != "-" && $1 != sizes[$4]) {
      what = ($4 in sizes) ? "has " sizes[$4] " bytes, where its job wrote " $1 : "is not there"
      print "the input " $3 ($2 == "" ? "" : " of " $2) " " what ", so redo or skip its chunk:\t" $4
      exit
    }' - listed=1 "$CHUNK_INPUTS.sized"
}

# A file that another node has just written may be slow to show. Listing its folder makes NFS ask again.
chunkwatch_await_inputs() {
  local wrong path deadline=$((SECONDS + CHUNKWATCH_PATIENCE))
  while wrong=$(chunkwatch_wrong_input) || return; [ "$wrong" ]; do
    if ((SECONDS >= deadline)); then echo "chunkwatch: error: ${wrong/$'\t'/ }" >&2; return 1; fi
    path=${wrong#*$'\t'}
    ls -- "${path%/*/*}" "${path%/*}" >/dev/null 2>&1
    sleep 1
  done
}

chunkwatch_inputs >"$CHUNK_INPUTS.sized" || exit
{ cat "$CHUNKWATCH_ARRAY/inputs/header" && LC_ALL=C cut -f 2- "$CHUNK_INPUTS.sized"; } >"$CHUNK_INPUTS" || exit
PATH=$CHUNKWATCH_SCRIPTS/bin:$PATH
