# Its tables are merged when it ends.
name: collected
command: |
  printf 'month,rain\n1,%s\n2,%s\n' "$((RANDOM % 200))" "$((RANDOM % 200))" >"$CHUNK_OUT/rain.csv"
  echo "Read the station at $CHUNK_STATION"
axes:
  station: [Bergen, Lisbon, Nairobi, Osaka]
  year: [2024, 2025]
maxRunning: 2
outputs:
  rain: { file: rain.csv }
