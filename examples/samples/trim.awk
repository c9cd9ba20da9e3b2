# Cuts the poor end off each read of a FASTQ file, and drops the reads that are then shorter than 30 bases.
NR % 4 == 1 { title = $0 }
NR % 4 == 2 { bases = $0 }
NR % 4 == 0 {
  # The signs from ! to 4 stand for a quality below 20.
  sub(/[!-4]+$/, "")
  if (length($0) >= 30) printf "%s\n%s\n+\n%s\n", title, substr(bases, 1, length($0)), $0
}
