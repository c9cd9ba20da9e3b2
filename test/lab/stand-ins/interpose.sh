#!/bin/bash
# A stand-in that is linked under a scheduler command's name, ahead of the real one on PATH.
# It logs the call. Then it runs <name>.fault from its folder if a test has put one there, or else the real command.
here=${0%/*} name=${0##*/}
echo "$name $*" >>"$here/calls"
# In /usr/bin, Debian has a script before each of Grid Engine's commands, which takes longer than they do.
real() { PATH=/usr/lib/gridengine:/usr/bin:/bin "$name" "$@"; }
if [ -e "$here/$name.fault" ]; then
  # shellcheck disable=SC1090
  . "$here/$name.fault"
else
  real "$@"
fi
