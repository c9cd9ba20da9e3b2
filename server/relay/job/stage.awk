# Packs the chunks that are ready into arrays, and fills in their files. chunkwatch has rendered those, with marks for numbers.

function filled(text, mark, value) {
  gsub(rule["mark " mark], value, text)
  return text
}

function xor32(a, b,    place, result) {
  for (place = 1; a + b > 0; place *= 256) {
    result += place * xor8[a % 256 * 256 + b % 256]
    a = int(a / 256); b = int(b / 256)
  }
  return result + 0
}

# As zlib's, which chunkwatch uses for the digests of inputs. It goes on from `crc`.
function crc32(text, crc,    i, bit, value) {
  if (!(0 in xor8)) {
    for (i = 0; i < 65536; i++) xor8[i] = i ? 2 * xor8[int(i / 512) * 256 + int(i % 256 / 2)] + (int(i / 256) + i) % 2 : 0
    for (i = 0; i < 256; i++) {
      value = i
      for (bit = 0; bit < 8; bit++) value = value % 2 ? xor32(int(value / 2), 3988292384) : value / 2
      crc_table[i] = value; byte[sprintf("%c", i)] = i
    }
  }
  crc = 4294967295 - crc
  for (i = 1; i <= length(text); i++) crc = xor32(crc_table[xor8[crc % 256 * 256 + byte[substr(text, i, 1)]]], int(crc / 256))
  return 4294967295 - crc
}

# Notes for each group of inputs whether all are done, and what its digest is made of.
function read_needs(s,    file, field) {
  split("", is_shut); split("", group_size); split("", group_part); split("", group_digest)
  file = plan "/" s ".needs"
  while ((getline < file) > 0) {
    split(row[$2, $3], field, "\t")
    if (field[1] != "done") is_shut[$1] = 1
    else group_part[$1, ++group_size[$1]] = $3 "." field[2]
    group_step[$1] = $2
  }
  close(file)
}

function digest_of(groups,    count, group, digest, i, j, crc, text) {
  count = split(groups, group, " ")
  for (i = 1; i <= count; i++) {
    if (!(group[i] in group_digest)) {
      crc = crc32(step[group_step[group[i]], "name"], 0)
      for (j = 1; j <= group_size[group[i]]; j++) crc = crc32((j > 1 ? "," : " ") group_part[group[i], j], crc)
      group_digest[group[i]] = sprintf("%.0f", crc)
    }
    for (j = i; j > 1 && digest[j - 1] "" > group_digest[group[i]] ""; j--) digest[j] = digest[j - 1]
    digest[j] = group_digest[group[i]]
  }
  for (i = 1; i <= count; i++) text = text (i > 1 ? "," : "") digest[i]
  return sprintf("%.0f", int(crc32(text, 0) / 2))
}

function is_open(groups,    group, i) {
  for (i = split(groups, group, " "); i > 0; i--) if (group[i] in is_shut || !(group[i] in group_size)) return 0
  return 1
}

# Gives the batch that the loaded chunk's job joins, or 0 if there is no room. `own` is the task number that it should have.
function batch_for(own, has_place,    b, is_own, is_gap, most) {
  b = open_batch[Kind] + 0
  is_own = own != "" && kind[Kind, "ranges"] + 0 > 0 && own + 0 >= kind[Kind, "least"] + 0 && own + 0 <= kind[Kind, "most"] + 0
  is_gap = is_own && own + 0 > last_task[b] + 1
  most = note["misses " Kind] ? note["size " Kind] + 0 : kind[Kind, "size"] + 0
  if (b && (size[b] >= most || is_own != has_own[b] || (is_own && own + 0 <= last_task[b]) || (is_gap && ranges[b] >= kind[Kind, "ranges"] + 0))) {
    if (note["misses " Kind]) return 0
    b = 0
  }
  # With a throttle, an array needs one free place under maxRunning. Without one, each of its jobs does.
  if (room < 1 || (!has_place && !(b && rule["throttles"] + 0)) || (!b && batches >= 100)) return 0
  if (!b) { open_batch[Kind] = b = ++batches; batch_kind[b] = Kind; has_own[b] = is_own; is_gap = 1 }
  room--; size[b]++
  last_task[b] = is_own ? own + 0 : size[b]
  if (is_gap) range_from[b, ++ranges[b]] = last_task[b]
  range_to[b, ranges[b]] = last_task[b]
  return b
}

function write_inputs(s, folder, wanted,    file, text, target, field, last) {
  file = plan "/" s ".inputs"
  while ((getline < file) > 0) {
    if ($1 != "" && !($1 in wanted)) continue
    text = rest(5)
    if ($3 != "") {
      split(row[$2, $3], field, "\t")
      read_report(attempt_path("status", $2, $3, field[2]))
      text = filled(text, "array", field[2])
      text = filled(text, "bytes", ("bytes " $4) in report ? report["bytes " $4] : $5 ~ /json$/ ? "null" : "-")
      text = filled(text, "checksum", ("checksum " $4) in report ? report["checksum " $4] : "null")
    }
    if (last != (target = folder "/inputs/" $5) && last != "" && close(last)) exit 1
    print text >> (last = target)
  }
  close(file)
  if (last != "" && close(last)) exit 1
}

function write_file(file, text) {
  printf "%s", text > file
  if (close(file)) exit 1
}

function write_array(s, b, throttle,    a, folder, form, i, c, group, wanted, buckets, tasks, json, name, text, is_grouped) {
  a = note["next " s]++; folder = draft[s, a] = work "/" s "." a
  is_grouped = members[b] > size[b]
  if (system("mkdir -p " folder (step[s, "has inputs"] + 0 ? "/inputs" : ""))) exit 1
  for (i = 1; i <= members[b]; i++) {
    load(s, c = member[b, i])
    if (Array > 0) print attempt_path("status", s, c, Array) > (work "/replaced")
    State = "live"; Array = a; Tries++
    save(s, c)
    text = filled(member_line[b, i], "attempt", Tries)
    print (member_groups[b, i] == "" ? text : filled(text, "digest", digest_of(member_groups[b, i]))) > (folder "/tasks")
    for (c = split(member_groups[b, i], group, " "); c > 0; c--) wanted[group[c]] = 1
    buckets[int((member[b, i] - 1) / 1000)] = 1
  }
  if (close(folder "/tasks")) exit 1
  for (i in buckets) if (system("cd " quoted(step[s, "folder"]) " && mkdir -p status/" i " logs/" i " out/" i " work/" i)) exit 1
  write_inputs(s, folder, wanted)

  for (i = 1; i <= ranges[b]; i++) {
    tasks = tasks (i > 1 ? "," : "") range_from[b, i] (ranges[b] > 1 && range_from[b, i] == range_to[b, i] ? "" : "-" range_to[b, i])
    json = json (i > 1 ? "," : "") "[" range_from[b, i] "," range_to[b, i] "]"
  }
  form = size[b] == 1 && ("plain " Kind, "job.sh") in template ? "plain " Kind : Kind
  for (i = split("job.sh array.json submit", name, " "); i > 0; i--) {
    text = template[form, name[i]]
    gsub("1-" rule["mark size"], tasks, text); gsub("\\[1," rule["mark size"] "\\]", json, text)
    if (is_grouped && name[i] == "array.json") sub(/"grouped":false/, "\"grouped\":true", text)
    write_file(folder "/" name[i], filled(filled(filled(text, "array", a), "size", size[b]), "throttle", throttle))
  }
  add_array(s, a, filled(step[s, "array name"], "array", a), throttle, 0, is_grouped, kind[Kind, "output"])
  unfinished[s, a] = size[b]; any_live = 1
}

# `free` is how many more of the step's jobs may run. It also notes which chunks are ready, and yet will wait for chunkwatch.
function plan_arrays(s, free,    file, b, first, last_job, last_batch, job_chunks, throttle) {
  for (b = 1; b <= total[s] && !is_in("waiting", s, b);) b++
  if (b > total[s]) return
  read_needs(s)
  split("", open_batch); first = batches + 1
  file = plan "/" s ".chunks"
  while ((getline < file) > 0) {
    if (!is_in("waiting", s, $1) || !is_open($4)) continue
    load(s, $1)
    if (any_silent || note["cancelled"] || note["guard " s] || (note["misses " Kind] + 0 >= 12 && !any_listed)) { is_stuck[s, $1] = 1; continue }
    any_ready = 1
    b = last_batch[Kind]
    if (!b || last_job[Kind] != $2 || job_chunks[Kind] >= kind[Kind, "most chunks"] + 0) {
      if (!(b = batch_for($3, free > 0))) continue
      job_chunks[Kind] = 0
      if (free > 0) { free--; throttle[b]++ }
    }
    last_job[Kind] = $2; last_batch[Kind] = b; job_chunks[Kind]++
    member[b, ++members[b]] = $1; member_groups[b, members[b]] = $4; member_line[b, members[b]] = last_task[b] " " rest(4)
  }
  close(file)
  for (b = first; b <= batches; b++) write_array(s, b, throttle[b])
}
