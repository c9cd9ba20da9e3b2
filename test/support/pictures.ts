import { r } from './readers';

/** Has R's own devices draw NAME.png, .jpg and .svg into the folder: a plot on a ground of each colour. */
export function drawPictures(folder: string, ...colours: string[]) {
  r(
    folder,
    `for (colour in a) for (kind in c("png", "jpg", "svg")) {
  file <- paste0(colour, ".", kind)
  switch(kind, png = png(file, 400, 300, bg = colour), jpg = jpeg(file, 400, 300, bg = colour), svg = svg(file, 4, 3, bg = colour))
  plot(sin, 0, 6); invisible(dev.off())
}`,
    ...colours,
  );
}
