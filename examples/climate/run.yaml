# The mean seasonal cycle of sea surface temperature, in three steps. It needs R, with no packages, and Node for "mergeTo".
#
#   chunkwatch submit examples/climate/run.yaml --cluster north
#   chunkwatch collect climate     # brings back the plot; the data stay on the cluster
#
# To add years, raise "to" and run: chunkwatch resume climate --update
name: climate

# A key at the top is every step's default. Where R is a module, add: setup: module load R
upload: [sst.R, anomaly.R, climatology.R, plot.R]
axes:
  lon: { size: 360, parts: 6 }
  year: { from: 2001, to: 2004 }
resources:
  memory: 1G
  time: 5m

steps:
  # 24 chunks: one for each part of lon and each year.
  anomaly:
    command: Rscript anomaly.R "$CHUNK_OUT/tos.rds"
    outputs:
      tos: { file: tos.rds }

  # 6 chunks. Each starts when the years of its own part are done, and "inputs" prints their files.
  climatology:
    after: anomaly
    each: [lon]
    command: inputs anomaly tos | Rscript climatology.R "$CHUNK_OUT/clim.rds"
    outputs:
      # A job on the cluster joins the parts into this file.
      clim: { file: clim.rds, mergeTo: ~/climate-example/clim.rds }

  # One chunk. It shares no axis with climatology, so it waits for all of it, and for the merge.
  plot:
    after: climatology
    each: []
    command: Rscript plot.R ~/climate-example/clim.rds "$CHUNK_OUT/seasons.pdf"
    outputs:
      plot: { file: seasons.pdf, as: seasons.pdf }
