#!/bin/bash
# inputs STEP OUTPUT: prints the files of this chunk's inputs, one to a line. It is a program, so that any language can call it.

if [ $# = 2 ] && STEP=$1 OUTPUT=$2 LC_ALL=C awk -F '\t' '
  NR > 1 && $1 "" == ENVIRON["STEP"] && $2 "" == ENVIRON["OUTPUT"] { print $3; found = 1 }
  END { exit found ? 0 : 3 }' "$CHUNK_INPUTS"; then
  exit 0
else
  code=$?
fi
# A reader such as `head` may stop early.
[ $# != 2 ] || [ $code = 3 ] || [ ! -r "$CHUNK_INPUTS" ] || exit 0
known=$(LC_ALL=C awk -F '\t' 'NR > 1 && !seen[$1, $2]++ { printf "%s%s %s", comma, $1, $2; comma = ", " }' "$CHUNK_INPUTS")
echo "chunkwatch: error: inputs $*: there is no such step and output. This chunk has: ${known:-none}" >&2
# Within $(…) a failure goes unseen, and the command would go on with no files. So the wrapper is told too.
: >"$CHUNK_INPUTS.unknown"
exit 1
