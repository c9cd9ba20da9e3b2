# Submitted as a trial of three chunks. Resuming it gives a running run at any time.
name: held
command: |
  echo "Sample $CHUNK_SAMPLE"
  sleep $((CHUNK_INDEX <= 3 ? 1 : 5 + RANDOM % 10))
axes:
  sample: { count: 60 }
maxRunning: 3
