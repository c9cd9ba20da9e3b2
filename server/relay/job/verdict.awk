# How an attempt ended, where that is beyond doubt. judge.ts decides; these are the cases in which it surely says the same.

# Sets `report` to what a status file says since its last start.
function read_report(file,    line, word, first, entries) {
  split("", report)
  while ((getline line < file) > 0) {
    split(line, word, " ")
    if (first == "") first = word[1]
    if (word[1] == "start") { split("", report); entries++ }
    else if (word[1] == "marked") { split("", report); report["marked"] = 1 }
    else if (word[1] == "output") { sub(/^output [^ ]* [^ ]* /, "", line); report["bytes " line] = word[2]; report["checksum " line] = word[3] }
    else if (word[1] == "phase") { if (word[3] == "run" && word[4] == "" && !("end" in report)) report["began"] = 1 }
    else if (word[1] == "end") { if (word[3] != "") report["end"] = word[3] + 0 }
    else if (word[1] != "peak" || word[2] + 0 > report["peak"] + 0) report[word[1]] = word[2]
  }
  close(file)
  report["first"] = first; report["entries"] = entries + 0
}

# Sets `log_line` to the last lines of a log, without a terminal's codes, and gives their count.
function read_log(s, c, a,    command, code, count) {
  command = "tail -c 4096 " quoted(attempt_path("logs", s, c, a) ".log") " 2>/dev/null | tr -d '\\000' | tr '\\r' '\\n'"
  # As `terminalCode` in model/terminal-codes.ts.
  code = "\033(\\[[0-?]*[ -/]*[@-~]|][^\007\033]*(\007|\033\\\\)|[ -/]*[0-~])"
  while ((command | getline log_line[count + 1]) > 0) gsub(code, "", log_line[++count])
  close(command); logs_read++
  return count + 0
}

function has_own_pattern(s, line,    i) {
  for (i = 1; i <= list_size["patterns " s]; i++) if (index(line, list["patterns " s, i])) return 1
}

# "memory" if one of the log's last lines tells of a failed allocation, "none" if none can, and otherwise "unsure".
function log_sign(s, c, a,    i, line, counted, is_found, is_hinted, is_traced, is_snakemake) {
  for (i = read_log(s, c, a); i > 0; i--) {
    line = log_line[i]
    if (tolower(line) ~ rule["memory words"] || has_own_pattern(s, line)) is_hinted = 1
    sub(/^[ \t]+/, "", line); sub(/[ \t]+$/, "", line)
    if (line == "") continue
    # The judge leaves out what the shell has traced, and reads Snakemake's report in a way of its own.
    if (line ~ /^Exiting because/) is_snakemake = 1
    if (line !~ rule["boilerplate"] && ++counted <= 15 && line !~ /^[+]/ && !is_traced) {
      if (tolower(line) ~ rule["memory line"] && tolower(line) !~ /cuda|gpu|hip/) is_found = 1
      if (log_line[i] ~ /^([A-Za-z0-9_.]+[.])?_?(Array)?MemoryError(:|$)/ || has_own_pattern(s, line)) is_found = 1
    }
    is_traced = line ~ /^[+]/
  }
  return is_found && !is_snakemake ? "memory" : is_hinted ? "unsure" : "none"
}

function notice_in(file,    line, i, best) {
  best = list_size["notices"] + 1
  while ((getline line < file) > 0) for (i = 1; i < best; i++) if (line ~ list["notices", i]) best = i
  close(file)
  return list["verdicts", best]
}

function has_ended_by_itself() { return "end" in report && (report["end"] <= 128 || "outlived" in report) && !("signal" in report) }

# For `report`, with what the scheduler has `said`. It gives a cause, "done", "cancelled", "silent" or "unsure".
function verdict(s, c, said,    is_clean, sign) {
  is_clean = has_ended_by_itself() && report["end"] == 0 && "began" in report && !("paused" in report)
  if ("marked" in report || "stopped" in report || "spared" in report) return "unsure"
  if (said ~ /memory/ || "oom" in report) return "memory"
  if (said ~ /time/) return "time"
  if (said ~ /node/ && !is_clean) return "node"
  if (said ~ /cancelled/) return "cancelled"
  # Without the scheduler's word, this is also what a kill looks like.
  if (said !~ /[a-z]/ && (!("end" in report) || "signal" in report)) return "silent"
  if (!("end" in report) || said ~ /other/) return "unsure"
  if ("paused" in report) return "time"
  if (is_clean) {
    if ("mentions-memory" in report && log_sign(s, c, Array) != "none") return "unsure"
    return "missing" in report || "unkept" in report ? "output" : "succeeded" in report ? "done" : "unsure"
  }
  sign = log_sign(s, c, Array)
  if (sign != "none") return sign
  if (report["end"] == 0 && !("signal" in report)) return "unsure"
  if ("warned" in report) return "time"
  if (kind[Kind, "full"] != "" && report["peak"] * 1024 >= kind[Kind, "full"] + 0) return "memory"
  return "signal" in report || (report["end"] > 128 && report["end"] <= 192) ? "signal" : "exit"
}
