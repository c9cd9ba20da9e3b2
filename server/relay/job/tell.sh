# shellcheck shell=bash disable=SC2154
# The relay's messages. summary.awk writes each as four lines: its keys, a job's name, its JSON, and then its text.

# The address is in a file that only the user can read, and on no command line.
send_webhook() {
  [[ $(sed -n 3p "$1" | curl --silent --globoff --max-time 20 --config webhook --data-binary @- \
    --output /dev/null --write-out '%{http_code}' 2>/dev/null) == 2?? ]]
}

send_mail() {
  local name text
  name=$(sed -n 2p "$1") text=$(sed 1,3d "$1")
  (cd jobs/mail && mail_job "$mail_address" "$name" "$text") >/dev/null 2>&1
}

# Whoever makes a message's file sends it, be that a relay or chunkwatch. What fails here is left to chunkwatch.
tell() {
  local channel key covered message=$work/$1
  [ -e "$message" ] || return 0
  mkdir -p told
  read -r key covered <"$message"
  for channel in $channels; do
    (set -C && echo sending >"told/$key.$channel") 2>/dev/null || continue
    "send_$channel" "$message" || { rm -f "told/$key.$channel"; continue; }
    echo sent >"told/$key.$channel"
    [ ! "$covered" ] || (set -C && echo sent >"told/$covered.$channel") 2>/dev/null
  done
  return 0
}
