# shellcheck shell=bash disable=SC2034,SC2154,SC2317
# Takes the job's chunks, one after the other. `status_file` is that of the one in hand, or else /dev/null.

note() { printf '%s\n' "$*" >>"$status_file"; }

# Prints how many chunks the job has (0, 1 or more), and then the variables of each on a line.
# It makes their folders a hundred at a time, which saves each chunk a process.
list_chunks() {
  trap '' "${stop_signals[@]}" USR1
  cd "$own" && LC_ALL=C exec awk -v task="$task" -v array="$array" '
    function flush(    i) {
      if (!has_begun++) print count + 0
      if (count > 1) system("mkdir" folders " 2>/dev/null")
      for (i = 1; i <= count; i++) print line[i]
      fflush(); count = 0; folders = ""
    }
    $1 != task { if (count || has_begun) exit; next }
    {
      line[++count] = substr($0, length($1) + 2)
      chunk = $2; gsub(/[^0-9]/, "", chunk)
      basis = $NF ~ /^CHUNKWATCH_BASIS=/ ? $NF : ""; gsub(/[^.0-9v]/, "", basis)
      name = int((chunk - 1) / 1000) "/" chunk
      folders = folders " out/" name "." array " work/" name basis
      if (count == 100) flush()
    }
    END { flush() }' "arrays/$array/tasks"
}

# Sets `variables`. Lanes share that list, so they take turns: the pipe on descriptor 7 holds a single byte.
read_next_chunk() {
  variables=
  if [ "$is_lane" ]; then
    read -r -n 1 _ <&7 || return
    read -r variables <&8 || variables=
    echo >&7
  else
    read -r variables <&8 || variables=
  fi
  [[ $variables == CHUNK_INDEX=* ]]
}

# FILE. Only one job ever runs an attempt. That job may come again, when the scheduler requeues it.
claim() {
  local line start mine='' ended='' is_new=yes
  chunkwatch_clock
  start="start $now ${node:-$HOSTNAME}"
  set -C
  { echo "claim $job"$'\n'"$start" >"$1"; } 2>/dev/null || is_new=
  set +C
  [ ! "$is_new" ] || return 0
  [ -e "$1" ] || { echo "chunkwatch: cannot write $1" >&2; exit 1; }
  while read -r line; do
    case $line in
      "claim $job") mine=yes ;;
      revoked | succeeded | marked) return 1 ;;
      start\ *) ended= ;;
      signal\ *) ended=by-signal ;;
      outlived) ended=by-itself ;;
      end\ *) [ "$ended" ] || [ "${line##* }" -gt 128 ] || ended=by-itself ;;
    esac
  done <"$1"
  # In a shared job such an end is final at once, so by now the chunk may be running in another.
  [ "$ended" != by-itself ] || ! grep -q '"grouped":true' "$CHUNKWATCH_ARRAY/array.json" || return 1
  [ "$mine" ] || return 1
  echo "$start" >>"$1"
  rm -rf "$out_folder"
  # Its series go on, and its phases begin anew.
  [ ! -s "$metrics_file" ] || printf ' cut off\nagain\n' >>"$metrics_file"
}

# Fails when no chunk is left, or the job has been told to end.
begin_next_chunk() {
  while read_next_chunk && [ ! "$signal$warned" ]; do
    CHUNKWATCH_BASIS=
    eval "$variables"
    bucket=$(((CHUNK_INDEX - 1) / 1000))
    attempt=$bucket/$CHUNK_INDEX.$array
    log=$own/logs/$attempt.log metrics_file=$own/logs/$attempt.metrics
    out_folder=$own/out/$attempt work_folder=$own/work/$bucket/$CHUNK_INDEX$CHUNKWATCH_BASIS
    claim "$own/status/$attempt" || continue
    status_file=$own/status/$attempt
    export CHUNKWATCH_STATUS=$status_file
    # It came before there was a file to note it in.
    [ ! "$signal" ] || note "signal $signal"
    [ ! "$warned" ] || note warned
    count_oom_kills
    kills_before=$kills
    { [ -d "$out_folder" ] && [ -d "$work_folder" ]; } || mkdir -p "$out_folder" "$work_folder" || exit 1
    return 0
  done
  return 1
}
