#!/bin/bash
#SBATCH --mem=200M
#SBATCH --time=00:05:00
# An ordinary batch script as a step. On a scheduler other than Slurm, its memory and time carry over.
set -euo pipefail

# "inputs STEP OUTPUT" prints the files that this chunk waited for: here, its own sample's trimmed reads.
gzip -dc "$(inputs trim reads)" | awk -v OFS='\t' '
  NR % 4 == 2 { reads++; bases += length($0); gc += gsub(/[GC]/, "") }
  END { print "sample", "reads", "bases", "gc"; print ENVIRON["CHUNK_SAMPLE"], reads + 0, bases + 0, gc + 0 }
' >"$CHUNK_OUT/counts.tsv"
