# A sweep whose trials tell their loss as they go. Those with the highest rate diverge.
name: resnet-sweep
axes:
  lr: [0.0001, 0.0003, 0.001, 0.003, 0.03]
  batch: [32, 128]
command: |
  awk -v lr="$CHUNK_LR" -v batch="$CHUNK_BATCH" -v seed="$CHUNK_INDEX" 'BEGIN {
    srand(seed); loss = 2.3
    for (step = 1; step <= 600; step++) {
      loss = lr > 0.01 && step > 90 + batch ? loss * 1.08 : 0.05 + (loss - 0.05) * (1 - sqrt(lr) / 4)
      print "metric train/loss", (loss > 1e6 ? "nan" : loss * (1 + (rand() - 0.5) * 2 / sqrt(batch)))
      if (step % 10 == 0) { print "metric val/accuracy", 0.93 / (1 + loss) + rand() / 100; fflush(); system("sleep 0.3") }
    }
  }' >>"$CHUNK_METRICS"
  metric throughput $((CHUNK_BATCH * 11)) img/s
