# Has phases and a metric, for the Timing tab and the Compare page.
name: done
command: |
  phase load
  sleep "0.$((1 + RANDOM % 3))"
  phase train
  sleep "0.$((CHUNK_LAYERS + RANDOM % 2))"
  echo "metric loss 0.$((90 / CHUNK_LAYERS + RANDOM % 9))" >>"$CHUNK_METRICS"
  echo "Trained $CHUNK_LAYERS layers on fold $CHUNK_FOLD"
axes:
  layers: [2, 4, 6, 8]
  fold: { count: 4 }
maxRunning: 2
