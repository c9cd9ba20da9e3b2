# Each row fails in its own way on the first attempt, and succeeds when it is resumed.
name: failed
command: |
  echo "Attempt $CHUNK_ATTEMPT"
  case "$CHUNK_ATTEMPT $CHUNK_FAULT" in
    '1 exit') echo "Error: cannot open input-$CHUNK_PART.nc" >&2; exit 2 ;;
    '1 memory') node -e 'setTimeout(() => {}, 10_000, Buffer.alloc(150e6, 1))' ;;
    '1 time') sleep 60 ;;
    '1 signal') bash -c 'ulimit -c 0; kill -SEGV $$' ;;
    '1 output') exit 0 ;;
  esac
  printf 'value\n%s\n' "$RANDOM" >"$CHUNK_OUT/value.csv"
axes:
  part: { count: 2 }
  fault: [none, exit, memory, time, signal, output]
maxRunning: 3
resources:
  memory: 100M
  time: 20s
retry:
  memory: []
outputs:
  value: { file: value.csv }
