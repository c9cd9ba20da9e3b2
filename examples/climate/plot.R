# Maps of February and August, from the merged climatology. PDF needs no display, which a cluster's nodes lack.
paths <- commandArgs(trailingOnly = TRUE)
climatology <- readRDS(paths[1])
lon <- as.numeric(dimnames(climatology)$lon)
lat <- as.numeric(dimnames(climatology)$lat)
limit <- max(abs(climatology), na.rm = TRUE)

pdf(paths[2], width = 8, height = 8)
par(mfrow = c(2, 1), mar = c(4, 4, 3, 1))
for (month in c(2, 8)) {
  image(lon, lat, climatology[, , month],
    zlim = c(-limit, limit), col = hcl.colors(41, "Blue-Red 3"), useRaster = TRUE,
    xlab = "Longitude", ylab = "Latitude", main = paste(month.name[month], "minus the annual mean (K)")
  )
  contour(lon, lat, climatology[, , month], add = TRUE)
}
invisible(dev.off())
