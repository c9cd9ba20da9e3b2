# Trims and counts sequencing reads that lie on the cluster, and takes in further samples later. It needs bash, awk and gzip.
#
#   ssh me@north bash -s liver lung skin <examples/samples/make-samples.sh
#   chunkwatch submit examples/samples/run.yaml --cluster north
#   chunkwatch collect samples
#
# When more samples arrive, only they and the summary run:
#
#   ssh me@north bash -s brain spleen <examples/samples/make-samples.sh
#   chunkwatch resume samples --update
name: samples
upload: [trim.awk, summary.awk]
axes:
  # Listed on the cluster. $CHUNK_SAMPLE is what the star matched, and $CHUNK_SAMPLE_PATH is the file.
  sample: { files: "~/samples-example/raw/*.fastq.gz" }

steps:
  trim:
    command: gzip -dc "$CHUNK_SAMPLE_PATH" | awk -f trim.awk | gzip >"$CHUNK_OUT/reads.fastq.gz"
    resources: { memory: 200M, time: 5m }
    outputs:
      # Moved to this path on the cluster, and never fetched.
      reads: { file: reads.fastq.gz, keep: "~/samples-example/trimmed/{sample}.fastq.gz" }

  # A sample is counted as soon as it is trimmed. The script's own directives give the resources.
  count:
    after: trim
    script: count.sh
    outputs:
      counts: { file: counts.tsv }

  # One chunk, which waits for every sample.
  summary:
    after: count
    each: []
    command: inputs count counts | awk -f summary.awk >"$CHUNK_OUT/summary.tsv"
    resources: { memory: 200M, time: 5m }
    outputs:
      summary: { file: summary.tsv }
