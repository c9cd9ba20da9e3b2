# Killed when chunks 1-4 are done and 5-8 are running. They would end after a minute.
name: killed
command: |
  echo "Seed $CHUNK_SEED"
  sleep $((CHUNK_INDEX <= 4 ? 0 : 60))
axes:
  seed: { count: 12 }
maxRunning: 4
