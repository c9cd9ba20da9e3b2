# shellcheck shell=bash disable=SC2154
# The relay's messages. summary.awk writes each as four lines: its key, a job's name, its JSON, and then its text.

# The address is in a file that only the user can read, and on no command line.
send_webhook() { sed -n 3p "$1" | curl --silent --fail --globoff --max-time 20 --config webhook --data-binary @- >/dev/null 2>&1; }

send_mail() {
  local name text
  name=$(sed -n 2p "$1") text=$(sed 1,3d "$1")
  (cd jobs/mail && mail_job "$mail_address" "$name" "$text") >/dev/null 2>&1
}

# Whoever makes a message's file sends it, be that a relay or chunkwatch. What fails here is left to chunkwatch.
tell() {
  local channel mark message=$work/$1
  [ -e "$message" ] || return 0
  mkdir -p told
  for channel in $channels; do
    mark=told/$(head -n 1 "$message").$channel
    (set -C && echo sending >"$mark") 2>/dev/null || continue
    if "send_$channel" "$message"; then echo sent >"$mark"; else rm -f "$mark"; fi
  done
}
