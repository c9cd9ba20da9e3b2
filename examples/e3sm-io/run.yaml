# Sweeps the E3SM-IO benchmark over ranks and strategies. Build it on the cluster first, and set `directory` to its folder.
# On the Compare page, choose bandwidth against ranks, with a line for each strategy.
name: e3sm-io
directory: ~/E3SM-IO
setup: module load openmpi pnetcdf
command: |
  mpiexec -n "$CHUNK_RANKS" src/e3sm_io -a pnetcdf -x "$CHUNK_STRATEGY" -r 2 \
    -o "$CHUNK_WORK/out.nc" datasets/map_f_case_16p.nc
axes:
  ranks: [2, 4, 8, 16]
  strategy: [canonical, blob]
  repeat: { count: 3 }
# One at a time, since they would compete for the file system.
maxRunning: 1
resources:
  tasks: "{ranks}"
  time: 10m
metrics: e3sm-io
