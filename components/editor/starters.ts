export const starters: Record<string, string> = {
  'A sweep of two axes': `name: sweep
axes:
  rate: [0.1, 0.01, 0.001]
  seed: {count: 4}
command: |
  phase compute
  printf 'score\\n%s\\n' "$RANDOM" >"$CHUNK_OUT/score.csv"
resources: {memory: 500M, time: 10m}
outputs:
  score: {file: score.csv}
`,
  'A range cut into parts, in R': `name: anomaly
upload: [anomaly.R]
setup: module load R
axes:
  lon: {size: 360, parts: 48}
command: Rscript anomaly.R "$CHUNK_LON_START" "$CHUNK_LON_END" "$CHUNK_OUT/tos.rds"
resources: {memory: 2G, time: 30m}
outputs:
  tos: {file: tos.rds}
`,
  'A table of samples': `name: align
table: samples.csv
command: align --threads 4 "$CHUNK_READS" >"$CHUNK_OUT/aln.bam"
resources: {cores: 4, memory: 8G, time: 2h}
outputs:
  bam: {file: aln.bam, keep: "~/aligned/{sample}.bam"}
`,
  'Each file on the cluster': `name: count-reads
axes:
  sample: {files: "~/fq/*_R1.fastq.gz"}
command: |
  echo lines >"$CHUNK_OUT/lines.csv"
  gzip -dc "$CHUNK_SAMPLE_PATH" | wc -l >>"$CHUNK_OUT/lines.csv"
resources: {memory: 500M, time: 30m}
outputs:
  lines: {file: lines.csv}
`,
  'Steps that wait for each other': `name: rainfall
axes:
  station: [Bergen, Lisbon, Osaka]
  year: {from: 2021, to: 2024}
resources: {memory: 500M, time: 10m}
steps:
  measure:            # for each station and year
    command: echo $RANDOM >"$CHUNK_OUT/rain.txt"
    outputs: {rain: {file: rain.txt}}
  wettest:
    after: measure
    each: [station]   # waits for its station's years
    command: |
      inputs measure rain | tr '\\n' '\\0' | xargs -0 cat |
        sort -n | tail -n 1 >"$CHUNK_OUT/most.txt"
    outputs: {most: {file: most.txt}}
  report:
    after: wettest
    each: []          # one chunk
    command: cat "$CHUNK_INPUTS"
`,
  'A range of years': `name: years
axes:
  year: {from: 1994, to: 2013}
command: echo "year $CHUNK_YEAR"
resources: {memory: 500M, time: 10m}
`,
};
