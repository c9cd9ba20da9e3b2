#!/usr/bin/env bash
# Installs the current LTS of Node, on which the tarball is installed too. It needs micromamba.
set -euo pipefail
folder=${NODE_LTS_DIR:-/var/tmp/chunkwatch-node}

[[ -x $folder/bin/node ]] ||
  micromamba create --quiet --yes --prefix "$folder" --override-channels --channel conda-forge nodejs=24
