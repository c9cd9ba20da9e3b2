# shellcheck shell=bash disable=SC2034,SC2154,SC2317
# Writes how the chunk in hand has ended.

# A neighbour may bring on the warning of the time limit meanwhile, which goes to the whole group.
report_outputs() {
  local name file kept_as checksum bytes is_whole=yes
  while IFS=$'\t' read -r name file kept_as; do
    if [ "$kept_as" ] && [ -f "$out_folder/$file" ]; then
      continue
    elif [ -f "$out_folder/$file" ] && read -r checksum bytes _ < <(trap '' USR1; exec cksum <"$out_folder/$file"); then
      note "output $bytes $checksum $name"
    else
      note "missing $file"
      is_whole=
    fi
  done <"$scripts/outputs"
  [ "$is_whole" ] && [ ! "$oom" ] || return 0
  while IFS=$'\t' read -r name file kept_as; do
    [ "$kept_as" ] || continue
    # shellcheck source=server/sources/native/keep.sh
    . "$scripts/keep.sh"
    (trap '' USR1; keep "$out_folder/$file" "${!kept_as}" "$own/kept/$bucket/$CHUNK_INDEX.${kept_as##*_}") 2>>"$log" || note "unkept $file"
  done <"$scripts/outputs"
}

# The last value of each metric and the sum of each phase, so that they are final as soon as the chunk is.
report_metrics() {
  local spoiler=
  # A program that was stopped may have written half a number. This spoils a last line that has no end.
  [ ! "$signal$warned" ] && ((code <= 128)) || spoiler=' cut off'
  { LC_ALL=C tr '\r' '\n' <"$metrics_file"; echo "$spoiler"; } | LC_ALL=C awk '
    { sub(/^at [^ ]* /, ""); key = $1 " " $2 " " ($1 == "metric" ? $4 : "") }
    { number = tolower($3); sub(/d/, "e", number) }
    $0 == "again" { split("", told); split("", names); split("", seconds); count = 0 }
    NF < 3 || NF > 4 || number !~ /^[-+]?(([0-9]+\.?[0-9]*|\.[0-9]+)(e[-+]?[0-9]+)?|inf|infinity|nan?)$/ { next }
    $1 != "metric" && ($1 != "phase" || number !~ /^[+]?[.0-9]/) { next }
    !(key in told) { if (names[$1]++ >= 50) next; order[++count] = key }
    { told[key] = $1 == "metric" ? $0 : sprintf("phase %s %.6f", $2, seconds[key] += number) }
    END { for (i = 1; i <= count; i++) print "told", substr(told[order[i]], 1, 200) }' >>"$status_file"
}

# Spares chunkwatch from reading the log of every chunk that succeeds.
log_mentions_memory() {
  local text
  [ -s "$log" ] || return
  # `read` fails at the end of the file, so a short log needs no process.
  ! IFS= read -r -d '' -n 4096 text <"$log" || text=$(tail -c 4096 "$log" | LC_ALL=C tr -d '\0')
  [[ $text == *[Mm]emory* || $text == *alloc* ]]
}

# Whether the signal that ended the chunk was for it alone, so that nothing which befalls the job later is its cause.
is_outlived() {
  ((chunk_count > 1 && code > 128)) && [ ! "$signal$warned" ] || return
  # Only the scheduler can tell whether this kill was for memory.
  ((code != 128 + 9 || ${#kill_counters[@]} > 0)) || return
  # A scheduler signals a job's processes one by one.
  sleep 1
  [ ! "$signal$warned" ]
}

# Its shell ends at SIGTERM at once, but a program may first save its work.
give_time_to_stop() {
  local deadline=$((SECONDS + 10))
  while ((SECONDS < deadline)) && [ ! "$signal" ] && signal_chunk 0; do sleep 0.5; done
}

end_chunk() {
  local ended_at file=$status_file ending seems_done=''
  # An older bash starts `date`, which a signal to the group may end.
  chunkwatch_clock || chunkwatch_clock
  ended_at=$now
  [ "$reached" != profile ] || note unloaded
  [ "$code" != 0 ] || [ ! "$has_inputs" ] || [ ! -e "$own/logs/$attempt.inputs.unknown" ] || code=1
  if [ "$oom" ]; then note "$oom"; elif [ "$signal" ] && ((chunk_count > 1 && kills > 0)); then note spared; fi
  [ ! -s "$metrics_file" ] || report_metrics
  [ "$code" != 0 ] || [ "$reached" != command ] || [ "$signal$is_stopped" ] || seems_done=yes
  # Many programs answer the warning by saving a checkpoint and exiting with 0.
  if [ "$seems_done" ] && [ "$warned" ] && [ -e "$scripts/continues" ]; then note paused; seems_done=; fi
  ending="end $ended_at $code"
  if [ "$seems_done" ]; then
    [ ! "$has_outputs" ] || report_outputs
    ! log_mentions_memory || note mentions-memory
    ending+=$'\nsucceeded'
  else
    worst=$((code > 0 ? code : 1))
    [ ! "$is_stopped" ] || give_time_to_stop
    # It may now be tried again while this job goes on, so nothing of it may be left.
    if [ "$is_stopped" ] || is_outlived; then signal_chunk KILL; ending=$'outlived\n'$ending; fi
  fi
  # From here on, a signal to the job is none of this chunk's business.
  status_file=/dev/null
  printf '%s\n' "$ending" >>"$file"
  [ ! -e "$file.alive" ] || rm -f "$file.alive"
}
