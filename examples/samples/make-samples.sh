#!/bin/bash
# make-samples.sh NAME...: writes 2,000 made-up reads for each name, into ~/samples-example/raw. Run it on the cluster.
set -euo pipefail
: "${1:?name the samples, as in: make-samples.sh liver lung skin}"

folder=~/samples-example/raw
mkdir -p "$folder"
for name; do
  # The name is the seed, so a sample is the same each time.
  read -r seed _ < <(printf %s "$name" | cksum)
  awk -v seed=$((seed % 1000000)) 'BEGIN {
    srand(seed)
    gc = 0.35 + 0.25 * rand()
    for (read = 1; read <= 2000; read++) {
      bases = quality = ""
      # As in real reads, the quality falls towards the end.
      good = 100 * (1 - rand() ^ 3)
      for (i = 1; i <= 100; i++) {
        bases = bases substr(rand() < gc ? "GC" : "AT", 1 + (rand() < 0.5), 1)
        quality = quality (i <= good ? "I" : "#")
      }
      printf "@read%d\n%s\n+\n%s\n", read, bases, quality
    }
  }' | gzip -n >"$folder/$name.part"
  # The run's pattern must not match a file that is half written.
  mv "$folder/$name.part" "$folder/$name.fastq.gz"
  echo "$folder/$name.fastq.gz"
done
