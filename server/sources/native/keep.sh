#!/bin/bash
# Moves an output to its `keep` path, in a job or from the login node. It must work with bash 3.2 and BSD's tools.
#   keep FILE TARGET [MARK]
# A file that is there already is set aside as TARGET.earlierN. Only one that MARK shows to be the same chunk's own, from
# an earlier try and unchanged since, is replaced.

# shellcheck disable=SC2012
identity_of() { LC_ALL=C ls -lni -- "$1" | awk '{ print $1, $6 }'; }

is_own() { [ -f "$2" ] && [ ! "$1" -nt "$2" ] && [ "$(identity_of "$1")" = "$(cat -- "$2")" ]; }

set_aside() {
  local number=1
  while [ -e "$1.earlier$number" ] || [ -L "$1.earlier$number" ]; do number=$((number + 1)); done
  mv -- "$1" "$1.earlier$number" && echo "chunkwatch: $1 was there already, and is now $1.earlier$number" >&2
}

keep() {
  local file=$1 target=$2 mark=${3:-} part
  case $target in \~/*) target=$HOME/${target#??} ;; esac
  # The command wrote it there itself, and left a link.
  if [ "$file" -ef "$target" ] && [ ! -L "$target" ]; then rm -f -- "$file"; return; fi
  [ ! -d "$target" ] && mkdir -p -- "${target%/*}/" || return

  # Under another name first, so that a file at its final path is whole, also across file systems.
  # A link is copied, since what it points to may go with the run's folder.
  part=$target.part$$
  if [ -L "$file" ]; then cp -pRL -- "$file" "$part"; else mv -f -- "$file" "$part"; fi ||
    { [ ! -f "$file" ] || rm -f -- "$part"; return 1; }
  if { [ ! -e "$target" ] || is_own "$target" "$mark" || set_aside "$target"; } && mv -f -- "$part" "$target"; then
    rm -f -- "$file"
    [ ! "$mark" ] || { mkdir -p -- "${mark%/*}" && identity_of "$target" >"$mark"; } || true
  else
    mv -f -- "$part" "$file"
    return 1
  fi
}
