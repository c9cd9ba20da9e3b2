# Stands for reading your own data: a year of monthly sea surface temperature, in degrees Celsius.
# The values are made up, and depend only on the place and the date, so any cut into parts gives the same result.
read_sst <- function(lon, year) {
  grid <- list(lon = lon, lat = seq(-69, 69, by = 3), month = 1:12)
  at <- expand.grid(grid)
  time <- year + (at$month - 0.5) / 12

  annual <- 29 * cospi(at$lat / 180)^2 - 1
  # The seasons are strongest in the middle latitudes, and opposite in the two hemispheres.
  strength <- 4 * sinpi(at$lat / 85) * (1 + 0.4 * cospi((at$lon - 140) / 90))
  seasons <- strength * cospi((at$month - 8) / 6)
  el_nino <- 2 * exp(-(at$lat / 10)^2 - ((at$lon - 240) / 45)^2) * sinpi(time / 1.9)
  warming <- 0.015 * (time - 2000)

  array(annual + seasons + el_nino + warming, unname(lengths(grid)), grid)
}
