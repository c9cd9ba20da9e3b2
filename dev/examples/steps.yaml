# A diamond of steps, with a merge on the cluster. One chunk fails at its first try, and holds up only what needs it.
# examples.ts puts the development home in the place of the merge's folder.
name: steps
axes:
  lon: { count: 8 }
  year: { from: 2020, to: 2025 }
maxRunning: 4
steps:
  anomaly:
    command: |
      sleep $((1 + RANDOM % 4))
      if [ "$CHUNK_LON $CHUNK_YEAR $CHUNK_ATTEMPT" = "3 2022 1" ]; then
        echo "Error: cannot open tos_2022.nc" >&2
        exit 1
      fi
      printf 'tos\n%s\n' "$RANDOM" >"$CHUNK_OUT/tos.csv"
    outputs:
      tos: { file: tos.csv }
  climatology:
    after: anomaly
    each: [lon]
    command: |
      sleep 3
      printf 'years\n%s\n' "$(inputs anomaly tos | wc -l)" >"$CHUNK_OUT/clim.csv"
    outputs:
      clim: { file: clim.csv, mergeTo: /DEV_HOME/clim.csv }
  trend:
    after: anomaly
    each: [year]
    command: |
      sleep 2
      printf 'lons\n%s\n' "$(inputs anomaly tos | wc -l)" >"$CHUNK_OUT/trend.csv"
    outputs:
      trend: { file: trend.csv }
  report:
    after: [climatology, trend]
    each: []
    command: cat "$CHUNK_INPUTS"
