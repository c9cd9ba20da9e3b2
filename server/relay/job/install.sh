#!/bin/bash
# install.sh TURN: moves the arrays that a turn names to their places. Whoever reads the turn does so, since its maker may
# have been killed. A folder is renamed whole, so only one of them can.

while IFS=$'\t' read -r _ draft folder; do
  [ ! -d "$draft" ] || [ -e "$folder" ] || { mkdir -p "${folder%/*}" && mv "$draft" "$folder"; } 2>/dev/null
  [ -e "$folder/job.sh" ] || { echo "The relay's array $folder is not there yet." >&2; exit 1; }
done < <(grep -a '^draft' "$1")
