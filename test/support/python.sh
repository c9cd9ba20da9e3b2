#!/usr/bin/env bash
# Installs the Python in which the merge is compared with xarray, pandas and pyarrow, and from which submitit sends jobs
# to the lab. It needs micromamba.
# Debian's xarray and pandas are years behind what users have, and it has no pyarrow.
set -euo pipefail
folder=${PYDATA_DIR:-/var/tmp/chunkwatch-python}

"$folder/bin/python" -c 'import cftime, netCDF4, pandas, pyarrow, scipy, submitit, xarray' 2>/dev/null ||
  micromamba create --quiet --yes --prefix "$folder" --override-channels --channel conda-forge \
    python=3.13 cftime=1.6 netcdf4=1.7 pandas=3 pyarrow=25 scipy submitit=1.5 xarray=2026
