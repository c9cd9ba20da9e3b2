# shellcheck shell=bash
# In a later step: writes the chunk's $CHUNK_INPUTS, and makes sure that every file in it is there.

# Each word of CHUNKWATCH_INPUTS is FILE:GROUP. A `keep` path may begin with ~, which only the cluster can expand.
chunkwatch_list_inputs() {
  local place
  cat "$CHUNKWATCH_ARRAY/inputs/header" || return
  for place in $CHUNKWATCH_INPUTS; do
    LC_ALL=C awk -F '\t' -v OFS='\t' -v group="${place#*:}" '$1 == group {
      if ($4 ~ /^~\//) $4 = ENVIRON["HOME"] substr($4, 2)
      print substr($0, length($1) + 2)
    }' "$CHUNKWATCH_ARRAY/inputs/${place%:*}" || return
  done
}

# A file that another node has just written may be slow to show. Listing its folder makes NFS ask again.
chunkwatch_await_inputs() {
  local step output path deadline=$((SECONDS + CHUNKWATCH_PATIENCE))
  {
    read -r _
    while IFS= read -r step; do
      output=${step#*$'\t'} path=${output#*$'\t'} path=${path%%$'\t'*}
      until [ -e "$path" ] || { ls -- "${path%/*}/.." "${path%/*}" >/dev/null 2>&1; [ -e "$path" ]; }; do
        if ((SECONDS >= deadline)); then
          step=${step%%$'\t'*}
          echo "chunkwatch: error: the input ${output%%$'\t'*}${step:+ of $step} is not there, so redo or skip its chunk: $path" >&2
          return 1
        fi
        sleep 1
      done
    done
  } <"$CHUNK_INPUTS"
}

chunkwatch_list_inputs >"$CHUNK_INPUTS" || exit
PATH=$CHUNKWATCH_SCRIPTS/bin:$PATH
