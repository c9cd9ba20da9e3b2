# Reads a turn and the plan's rules, and writes the next turn. turn-text.ts says what their lines hold.

# What follows the first n fields, tabs and all.
function rest(n,    text) {
  for (text = $0; n > 0; n--) text = substr(text, index(text, "\t") + 1)
  return text
}

function add_array(s, a, name, ceiling, is_sent, is_grouped, output) {
  array_key[++arrays] = s SUBSEP a
  array_name[s, a] = name; ceilings[s, a] = ceiling + 0; sent[s, a] = is_sent + 0
  grouped[s, a] = is_grouped + 0; output_file[s, a] = output
  is_ours[name] = 1
}

function read_lines(file, is_turn,    c, status) {
  while ((status = getline < file) > 0) {
    if ($1 == "chunks") for (c = $3 + 0; c <= $4 + 0; c++) row[$2, total[$2] = c] = rest(4)
    else if ($1 == "array") add_array($2, $3, $5, $6, $7, $8, $9)
    else if ($1 == "note") note[$2] = $3
    else if ($1 != "draft" && is_turn) fixed[++fixed_lines] = $0

    if ($1 == "set") rule[$2] = rest(2)
    else if ($1 == "step") { steps = $2 + 0; step[$2, $3] = rest(3) }
    else if ($1 == "kind") kind[$2, $3] = rest(3)
    else if ($1 == "text") template[$2, $3] = template[$2, $3] rest(3) "\n"
    else if ($1 == "list") list[$2, ++list_size[$2]] = rest(2)
  }
  if (status < 0) exit 1
  close(file)
}

# One chunk's row is in these variables between `load` and `save`.
function load(s, c,    field) {
  split(row[s, c], field, "\t")
  State = field[1]; Array = field[2] + 0; Tries = field[3] + 0; Kind = field[4] + 0
  Nodes = field[5] + 0; Continues = field[6] + 0; Cause = field[7]
}

function save(s, c) {
  row[s, c] = State OFS Array OFS Tries OFS Kind OFS Nodes OFS Continues OFS Cause
  has_changed = 1
}

function is_in(state, s, c) { return index(row[s, c], state "\t") == 1 }

function attempt_path(what, s, c, a) { return step[s, "folder"] "/" what "/" int((c - 1) / 1000) "/" c "." a }

function array_folder(s, a) { return step[s, "folder"] "/arrays/" a }

function quoted(text) {
  gsub(/'/, "'\"'\"'", text)
  return "'" text "'"
}

function write_baton(file,    i, s, a, c, from, key, part) {
  for (i = 1; i <= fixed_lines; i++) print fixed[i] > file
  for (key in note) if (note[key] != "") print "note", key, note[key] > file
  for (i = 1; i <= arrays; i++) {
    split(array_key[i], part, SUBSEP); s = part[1]; a = part[2]
    if (unfinished[s, a] > 0 || array_name[s, a] in listed_count)
      print "array", s, a, array_folder(s, a), array_name[s, a], ceilings[s, a], sent[s, a], grouped[s, a], output_file[s, a] > file
    if ((s, a) in draft) print "draft", draft[s, a], array_folder(s, a) > file
  }
  for (s = 1; s <= steps; s++) {
    from = 1
    for (c = 1; c <= total[s]; c++) {
      if (c < total[s] && row[s, c + 1] == row[s, c]) continue
      print "chunks", s, from, c, row[s, c] > file
      from = c + 1
    }
  }
  # A turn that the disk had no room for must not be taken.
  if (close(file)) exit 1
}
