# The mean of each month's anomalies over the years, for one part of the longitudes. The years' files are named on stdin.
files <- readLines("stdin")
climatology <- Reduce(`+`, lapply(files, readRDS)) / length(files)

# The array has a dimension named "lon", as the axis is, so the merge joins the parts along it.
saveRDS(climatology, commandArgs(trailingOnly = TRUE)[1])
cat(sprintf("The mean of %d years\n", length(files)))
