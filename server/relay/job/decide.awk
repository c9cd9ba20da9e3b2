# One look of the relay: it follows the live attempts, and plans the next arrays. Exit 3 asks for another look.

function least(a, b) { return a < b ? a : b }

function read_queue(    line, word, part, bound, i, task) {
  while ((getline line < (work "/queue")) > 0) {
    split(line, word, " ")
    for (i = split(word[3], part, ","); i > 0; i--) {
      if (split(part[i], bound, /[-:]/) == 1) bound[2] = bound[1]
      for (task = bound[1] + 0; task <= bound[2] + 0; task += bound[3] > 0 ? bound[3] : 1) {
        if (!(word[2] in is_ours)) { others_queued += word[2] ~ rule["array names"]; continue }
        is_listed[word[2], task] = 1; listed_count[word[2]]++; any_listed = 1
        if (word[4] == "started") printf "" > (work "/running")
      }
    }
  }
  while ((getline line < (work "/endings")) > 0) if (split(line, word, " ") == 3) ending[word[1], word[2]] = word[3] == "again" ? "" : word[3]
  while ((getline line < (work "/doubts")) > 0) if (split(line, word, " ") == 3) doubted_at[word[1], word[2]] = word[3] + 0
  close(work "/doubts")
}

function read_tasks(s, a,    file, line, word) {
  if (has_tasks[s, a]++) return
  file = array_folder(s, a) "/tasks"
  while ((getline line < file) > 0) {
    split(line, word, "'")
    task_of[s, a, word[2]] = word[1] + 0
    chunks_of[s, a, word[1] + 0] = chunks_of[s, a, word[1] + 0] " " word[2]
    chunks_of[s, a, "all"] = chunks_of[s, a, "all"] " " word[2]
  }
  close(file)
  file = array_folder(s, a) "/job-id"
  if (array_name[s, a] in listed_count || (getline line < file) > 0) confirm(s, a)
  close(file)
}

function confirm(s, a) {
  if (!sent[s, a]) has_changed = sent[s, a] = is_newly_sent[s, a] = 1
}

# Whether a job has claimed any chunk of this task, or of "all".
function has_begun(s, a, task,    i, chunk, file, line) {
  if ((s, a, task) in begun) return begun[s, a, task]
  for (i = split(chunks_of[s, a, task], chunk, " "); i > 0 && line !~ /^claim/; i--) {
    file = attempt_path("status", s, chunk[i], a)
    getline line < file
    close(file)
  }
  return begun[s, a, task] = line ~ /^claim/
}

# Gives whether this attempt's files and records have had their time to show. Until then, it asks for another look.
function is_overdue(s, c) {
  if (!((s, c) in doubted_at)) print s " " c " " (doubted_at[s, c] = now + 0) >> (work "/doubts")
  if (now - doubted_at[s, c] >= rule["patience"] + 0) return 1
  # In a busy run, some job has always just ended. Those are left to the next relay.
  if (doubted_at[s, c] <= first_look || !any_listed) must_look_again = 1
  return 0
}

# It counts as never begun only once its claim is revoked.
function take_back(s, c) {
  print attempt_path("status", s, c, Array) > (work "/unclaimed")
  must_look_again = 1
  return "live"
}

function outcome(s, c, task,    name, file, recorded, said, found) {
  name = array_name[s, Array]
  read_report(attempt_path("status", s, c, Array))
  if (report["first"] == "revoked") return "marked" in report ? "unsure" : "withdrawn"
  if (report["first"] == "claim") confirm(s, Array)
  # A shared job passes over such a chunk even if it is requeued.
  if (grouped[s, Array] && has_ended_by_itself()) return verdict(s, c, "exited")
  if (task == "" || (name, task) in is_listed) return "live"
  # Its maker may be about to submit it.
  if (!sent[s, Array] && !has_begun(s, Array, "all")) return is_overdue(s, c) ? take_back(s, c) : "live"

  file = output_file[s, Array]; sub(/%/, task, file)
  recorded = ending[name, task]
  said = recorded " " (report["entries"] > 1 ? "" : notice_in(array_folder(s, Array) "/" file))
  if (report["first"] == "" && said !~ /cancelled/) {
    if (!is_overdue(s, c)) return "live"
    return said !~ /[a-z]/ ? "silent" : grouped[s, Array] && has_begun(s, Array, task) ? take_back(s, c) : "unsure"
  }
  found = verdict(s, c, said)
  if (found == "cancelled") return found
  # A job that has lost its node may come back, and the last lines of one that was requeued may be old.
  if (found == "node" || report["entries"] > 1 || (!("end" in report) && (grouped[s, Array] || said !~ /memory|time/))) return is_overdue(s, c) ? found : "live"
  return recorded != "" || (accounting == rule["no endings"] && found != "silent") || is_overdue(s, c) ? found : "live"
}

# The kind of job that the plan gives after this cause: 0 for none, and -1 where only chunkwatch can tell.
function next_kind(s, cause,    rung, i, count) {
  if (Kind < 0) return -1
  if (cause == "node") return Nodes-- > 0 ? kind[Kind, "same"] : 0
  if (cause == "time") return Continues-- > 0 ? kind[Kind, "same"] : kind[Kind, "time"]
  if (cause != "memory") return cause == "unsure" || step[s, "retries exit"] + 0 ? -1 : 0
  count = split(kind[Kind, "memory"], rung, " ")
  for (i = 1; i < count; i += 2) if (report["peak"] * 1024 < rung[i] + 0) return rung[i + 1]
  return 0
}

function follow(s, c,    task, found, then) {
  load(s, c)
  read_tasks(s, Array)
  task = task_of[s, Array, c]
  # Each log costs a few processes, so the rest of a mass failure is left to the next relay.
  found = logs_read < 2000 ? outcome(s, c, task) : "live"
  if ((s, Array) in is_newly_sent) note["misses " Kind] = ""
  if (found == "live" || found == "silent") {
    if (!counted_task[s, Array, task]++) unfinished[s, Array]++
    if (found == "silent") is_silent[s, c] = any_silent = 1
    # Accounting may answer next time.
    if (found == "live" || (accounting && accounting != rule["no endings"])) any_live = 1
    if (logs_read >= 2000 || report["first"] == "claim") is_started[s, c] = 1
    return
  }
  if (found == "done") State = "done"
  else if (found == "cancelled") { State = "killed"; note["cancelled"] = 1 }
  else if (found == "withdrawn") {
    State = "waiting"; Tries--; Kind = kind[Kind, "same"]
    if (!sent[s, Array] && !missed_task[s, Array, task]++ && ++missed_tasks[s, Array] > missed[Kind] + 0) missed[Kind] = missed_tasks[s, Array]
  } else if ((then = next_kind(s, found) + 0) > 0) { State = "waiting"; Kind = then }
  else { State = then < 0 ? "left" : "failed"; Cause = found }
  if (State == "waiting" && Kind + 0 <= 0) { State = "left"; Cause = "unsure" }
  save(s, c)
}

# After an array that the scheduler did not take, the next of its kind is half as large.
function note_misses(    k) {
  for (k in missed) {
    note["misses " k]++
    note["size " k] = int((missed[k] + 1) / 2)
  }
}

# Whether the step's first chunks have all failed of one cause. chunkwatch also compares their error lines.
function trips_guard(s,    c, failures, cause) {
  for (c = 1; c <= total[s]; c++) {
    if (is_in("done", s, c)) return 0
    if (!is_in("failed", s, c) && !is_in("left", s, c)) continue
    load(s, c)
    if (Array == 0) continue
    if (failures++ && Cause != cause) return 0
    cause = Cause
  }
  return failures >= step[s, "hold after"] + 0
}

# The jobs that are queued find their claims gone, and end at once.
function guard(s,    c) {
  if (step[s, "hold after"] + 0 == 0 || note["guard " s] || !trips_guard(s)) return
  has_changed = note["guard " s] = 1
  for (c = 1; c <= total[s]; c++) if (is_in("live", s, c) && !((s, c) in is_started) && !((s, c) in is_silent)) { load(s, c); take_back(s, c) }
}

# Counts the step's jobs, and gives how many more may run. Free places go first to the arrays that are in the queue.
function share_places(s,    i, a, part, jobs, free, gain) {
  free = step[s, "most running"] + 0
  for (i = 1; i <= arrays; i++) {
    split(array_key[i], part, SUBSEP); a = part[2]
    if (part[1] != s) continue
    jobs[a] = unfinished[s, a] + 0
    if (array_name[s, a] in listed_count && listed_count[array_name[s, a]] > jobs[a]) jobs[a] = listed_count[array_name[s, a]]
    own_queued += jobs[a]
    free -= least(jobs[a], ceilings[s, a])
  }
  if (step[s, "most running"] == "") return rule["endless"] + 0
  if (free >= 0 && rule["throttles"] + 0) for (a in jobs) {
    if (!(array_name[s, a] in listed_count) || jobs[a] == 0) continue
    if ((gain = least(free, jobs[a] - ceilings[s, a])) > 0) { ceilings[s, a] += gain; free -= gain; has_changed = note["raised " s " " a] = 1 }
    if (note["raised " s " " a]) print array_name[s, a] " " ceilings[s, a] > (work "/throttles")
  }
  return free
}

BEGIN {
  FS = OFS = "\t"
  printf "" > (work "/unclaimed"); printf "" > (work "/replaced"); printf "" > (work "/throttles")
  read_lines(plan "/rules", 0)
  read_lines(baton, 1)
  read_queue()
  first_look = now + 0
  for (key in doubted_at) first_look = least(first_look, doubted_at[key])
  for (S = 1; S <= steps; S++) for (C = 1; C <= total[S]; C++) if (is_in("live", S, C)) follow(S, C)
  for (S = 1; S <= steps; S++) guard(S)
  if (must_look_again && !is_last_look) exit 3

  note_misses()
  for (S = 1; S <= steps; S++) places[S] = share_places(S)
  room = least(rule["share"] - own_queued, rule["most queued"] - own_queued - others_queued)
  for (S = 1; S <= steps; S++) plan_arrays(S, places[S])
  if (has_changed) write_baton(work "/baton")
  summarise()
}
