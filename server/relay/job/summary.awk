# Writes the messages that are due, for tell.sh to send.

function json_string(text,    i, sign, result) {
  for (i = 1; i <= length(text); i++) {
    sign = substr(text, i, 1)
    result = result (sign == "\n" ? "\\n" : sign == "\"" || sign == "\\" ? "\\" sign : sign)
  }
  return "\"" result "\""
}

function shown_state(s, c) {
  if (State == "live") return (s, c) in is_silent ? "finishing" : (s, c) in is_started ? "running" : "queued"
  return State == "left" ? "waiting" : State
}

function count_chunks(    s, c, key) {
  for (s = 1; s <= steps; s++) for (c = 1; c <= total[s]; c++) {
    load(s, c)
    in_all[State]++
    if (!step[s, "is merge"]) { shown[shown_state(s, c)]++; shown_total++ }
    if (note["guard " s] && State == "waiting") guarded++
    else if (State == "left" || (s, c) in is_stuck || (s, c) in is_silent) awaiting++
    if (State != "failed") continue
    if (!failures[key = s SUBSEP Cause]++) example[key] = c
    # Ranges, as `--only` takes them.
    if (last_failed[key] + 1 == c && failures[key] > 1) sub(/-[0-9]+$/, "", chosen[key])
    if (length(chosen[key]) < 200) chosen[key] = chosen[key] (failures[key] == 1 ? "" : last_failed[key] + 1 == c ? "-" : ",") c
    last_failed[key] = c
    if (failures[key] > most_failures) { most_failures = failures[key]; largest = key }
  }
}

# Only signs that mean nothing to a chat, since this is anyone's text.
function error_line(s, c,    i, line, found) {
  for (i = read_log(s, c, Array); i > 0 && tolower(found) !~ rule["error words"]; i--) {
    line = log_line[i]
    if (line ~ /[A-Za-z]/ && line !~ rule["boilerplate"] && (found == "" || tolower(line) ~ rule["error words"])) found = line
  }
  gsub(/[^ -~]|[<>`@]/, " ", found)
  return found == "" ? "" : "`" substr(found, 1, 200) "`"
}

function describe_failures(    part, line, only) {
  if (!most_failures) return ""
  split(largest, part, SUBSEP)
  load(part[1], example[largest])
  line = error_line(part[1], example[largest])
  only = most_failures < in_all["failed"] + in_all["killed"] + in_all["held"] && length(chosen[largest]) < 200 ? " --only " chosen[largest] : ""
  brief_failures = " " most_failures " " rule["cause " Cause]
  mend = "chunkwatch resume " step[part[1], "address"] only kind[Kind, "mends " Cause]
  return "\n" most_failures " failed" (step[part[1], "name"] == "" ? "" : " in " step[part[1], "name"]) ", " rule["cause " Cause] (line == "" ? "" : ": " line) "\nTo run " (most_failures > 1 ? "them" : "it") " again: `" mend "`"
}

# Without an `own_key`, it is the message that chunkwatch would send.
function write_message(file, event, remark, own_key,    state, heading, keys, i, name, counts, json, text) {
  state = event == "first-failure" ? "running" : event; heading = " " rule["heading " event]
  # An end that names a failure also stands for the message of the first.
  keys = (own_key ? own_key : rule["key " event]) (most_failures && state != "running" ? " " rule["key first-failure"] : "")
  for (i = 1; i <= list_size["states"]; i++) {
    name = list["states", i]
    json = json (i > 1 ? "," : "") "\"" name "\":" shown[name] + 0
    if (shown[name]) counts = counts (counts == "" ? "" : ", ") shown[name] " " name
  }
  text = rule["name"] heading ": " counts "." remark describe_failures()
  name = rule["job stem"] heading "." (most_failures ? brief_failures ". " mend : " " counts)
  gsub(/[,:]/, ".", name); gsub(/[^A-Za-z0-9._-]/, "_", name)
  json = "{\"event\":\"" event "\",\"text\":" json_string(text) ",\"run\":{" rule["run"] ",\"state\":\"" state "\",\"total\":" shown_total ",\"counts\":{" json "}}}"
  write_file(work "/" file, keys "\n" substr(name, 1, 200) "\n" json "\n" text "\n")
}

function summarise(    state, remark, stop_key) {
  stop_key = "stopped." substr(baton, length("turns/") + 1)
  count_chunks()
  if (any_live || any_listed || any_ready) {
    if (most_failures && !rule["has failed"]) write_message("first-failure", "first-failure", "")
    write_message("idle", "held", " Nothing has moved for a week, so the relay has stopped.", stop_key)
    return
  }
  state = awaiting || guarded || in_all["held"] ? "held" : in_all["failed"] ? "failed" : in_all["killed"] ? "killed" : in_all["waiting"] ? "held" : "done"
  remark = note["cancelled"] ? " A job was cancelled, so the relay submitted no more." : ""
  if (guarded) remark = remark " The first chunks have all failed, so the rest are held."
  if (awaiting) remark = remark " " awaiting (awaiting > 1 ? " chunks wait" : " chunk waits") " for chunkwatch: `chunkwatch status " rule["id"] "`"
  write_message("end", state, remark, awaiting ? stop_key : "")
}
