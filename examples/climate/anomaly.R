# How far each month lies from its year's mean, for one part of the longitudes and one year.
source("sst.R")

# chunkwatch tells each chunk its place on the axes.
first <- as.integer(Sys.getenv("CHUNK_LON_START"))
last <- as.integer(Sys.getenv("CHUNK_LON_END"))
year <- as.integer(Sys.getenv("CHUNK_YEAR"))

tos <- read_sst(first:last, year)
anomaly <- sweep(tos, c("lon", "lat"), rowMeans(tos, dims = 2))

saveRDS(anomaly, commandArgs(trailingOnly = TRUE)[1])
cat(sprintf("Longitudes %d to %d in %d: anomalies of up to %.1f K\n", first, last, year, max(abs(anomaly))))
