# `write SEED COUNT` makes chunks with saveRDS, write.csv and their kin. `compare` holds our merges against abind and rbind.
arguments <- commandArgs(TRUE)
sites <- c("a", "b c", "é", "d,e")
pick <- function(...) sample(list(...), 1)[[1]]

makers <- list(
  x = function(n) sample(c(rnorm(3), NA, NaN, Inf), n, TRUE),
  number = function(n) pick(seq_len(n), runif(n), rep(NA, n)),
  word = function(n) sample(c("plain", "a,b", "say \"x\"", "semi;colon", "Zürich", "two\nlines", NA), n, TRUE),
  ok = function(n) sample(c(TRUE, FALSE, NA), n, TRUE),
  kind = function(n) factor(sample(c(letters[1:4], NA), n, TRUE)),
  day = function(n) as.Date("2020-01-01") + sample(999, n),
  at = function(n) as.POSIXct("2020-01-01", tz = pick("UTC", "Europe/Oslo")) + sample(1e6, n),
  took = function(n) as.difftime(sample(60, n), units = pick("mins", "hours", "secs"))
)

frame_of <- function(case, rows) {
  frame <- as.data.frame(lapply(makers[case$columns], function(make) make(rows)))
  if (case$named && rows > 0) rownames(frame) <- sample(paste0("gene", 1:12), rows)
  frame[if (case$shuffles) sample(case$columns) else case$columns]
}

array_of <- function(case, chunk, rows) {
  shape <- c(rows, 3)
  values <- switch(case$type, word = makers$word(prod(shape)), pick(makers$x, makers$number, makers$ok)(prod(shape)))
  array(values, shape, if (case$named) list(sprintf("r%d.%d", chunk, seq_len(rows)), c("u", "v", "w")))
}

write_case <- function(number) {
  kind <- c("frame", "csv", "array", "frame", "vector")[number %% 5 + 1]
  case <- list(
    name = paste0("case", number), kind = kind, columns = sample(names(makers), sample(4, 1)), named = runif(1) < .3,
    shuffles = runif(1) < .2, gap = if (kind %in% c("frame", "csv")) pick(0, 0, 1, 3) else 0, type = pick("word", "number", "number"),
    class = pick(identity, identity, tibble::as_tibble, data.table::as.data.table), writer = sample(4, 1),
    is_new = kind == "array" && runif(1) < .4
  )
  if (case$is_new) case$named <- FALSE
  case$files <- sprintf("%s-%d.%s", case$name, 1:4, if (kind == "csv") "csv" else "rds")
  for (chunk in 1:4) {
    rows <- if (chunk == 2 || case$is_new) 5 else pick(0, 1, 3, 9)
    path <- case$files[chunk]
    if (kind == "csv") {
      frame <- if (rows == 0 && case$writer == 1 && runif(1) < .5) data.frame() else frame_of(case, rows)
      switch(case$writer, write.csv(frame, path), write.csv2(frame, path), write.csv(frame, path, row.names = FALSE, na = ""),
        data.table::fwrite(frame, path))
    } else {
      value <- switch(kind, frame = case$class(frame_of(case, rows)), array = array_of(case, chunk, rows), makers[[case$columns[1]]](rows))
      saveRDS(if (rows == 0) pick(value, NULL) else value, path)
    }
  }
  case
}

stacked <- function(parts, gap) {
  parts <- lapply(parts, as.data.frame)
  if (gap > 0) parts[[gap]] <- parts[[2]][NA_integer_, , drop = FALSE]
  has_rows <- vapply(parts, nrow, 1) > 0
  list(sites = rep(sites, vapply(parts, nrow, 1)), rows = do.call(rbind, parts[has_rows]))
}

# A duration or a time means the same in any unit or zone.
meaning <- function(x) {
  if (inherits(x, "difftime")) return(list(class(x), round(as.numeric(x, units = "secs"), 6)))
  if (inherits(x, "POSIXct")) return(list(class(x), as.numeric(x)))
  if (is.factor(x)) list(as.character(x), sort(levels(x))) else x
}

agrees <- function(case) {
  if (case$kind == "csv") {
    read <- function(path) {
      if (readLines(path, 1) == "\"\"") return(data.frame())
      table <- read.csv(path, sep = if (case$writer == 2) ";" else ",", colClasses = "character", na.strings = NULL,
        blank.lines.skip = FALSE, check.names = FALSE)
      setNames(table, sub("^$", "row", names(table)))
    }
    ours <- read(paste0(case$name, ".csv"))
    theirs <- stacked(lapply(case$files, read), case$gap)
    theirs$rows[is.na(theirs$rows)] <- ""
    return(identical(ours$site, theirs$sites) && identical(as.list(ours[names(theirs$rows)]), as.list(theirs$rows)))
  }
  ours <- readRDS(paste0(case$name, ".rds"))
  parts <- lapply(case$files, readRDS)
  found <- Filter(length, parts)
  if (case$kind == "vector") return(identical(meaning(ours), meaning(do.call(c, found))))
  if (case$kind == "array") {
    theirs <- abind::abind(found, along = if (case$is_new) 3 else 1)
    labels <- function(x) if (case$named) dimnames(x)
    return(identical(c(ours), c(theirs)) && identical(unname(dim(ours)), dim(theirs)) && identical(labels(ours), labels(theirs)))
  }
  theirs <- stacked(parts, case$gap)
  has_names <- case$named && case$gap == 0 && identical(class(parts[[2]]), "data.frame")
  identical(ours$site, theirs$sites) && identical(class(ours), class(parts[[2]])) && nrow(ours) == nrow(theirs$rows) &&
    identical(lapply(as.list(ours)[names(theirs$rows)], meaning), lapply(theirs$rows, meaning)) &&
    (!has_names || identical(rownames(ours), rownames(theirs$rows)))
}

if (arguments[1] == "write") {
  set.seed(as.integer(arguments[2]))
  cases <- lapply(seq_len(as.integer(arguments[3])), write_case)
  saveRDS(cases, "cases.rds")
  describe <- function(case) {
    along <- if (case$kind %in% c("array", "vector") && !case$is_new) '"along": {"site": "0"}' else ""
    sprintf('{"name": "%s", "files": ["%s"], "gap": %s, "options": {%s}}', case$name, paste(case$files, collapse = '", "'),
      if (case$gap > 0) case$gap - 1 else "null", along)
  }
  cat("[", paste(vapply(cases, describe, ""), collapse = ","), "]", file = "cases.json")
} else {
  for (case in readRDS("cases.rds")) {
    verdict <- tryCatch(agrees(case), error = conditionMessage)
    if (!isTRUE(verdict)) cat(case$name, case$kind, case$columns, "gap", case$gap, "writer", case$writer, verdict, "\n")
  }
}
