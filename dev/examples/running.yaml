# Goes on for about an hour. Each time limit needs an array of its own, and there are more of them than
# maxRunning lets start, so some chunks are waiting while others are queued.
name: running
command: |
  phase load
  sleep $((1 + RANDOM % 5))
  phase compute
  for step in 1 2 3 4 5 6 7 8; do
    echo "Year $CHUNK_YEAR, member $CHUNK_MEMBER: step $step of 8"
    sleep $((1 + RANDOM % 4))
  done
  phase save
  printf 'mean\n%s\n' "$RANDOM" >"$CHUNK_OUT/mean.csv"
axes:
  member: { count: 12 }
  year: [2018, 2019, 2020, 2021, 2022, 2023, 2024, 2025]
  limit: [10m, 20m, 30m, 40m]
maxRunning: 3
resources:
  time: "{limit}"
outputs:
  mean: { file: mean.csv }
