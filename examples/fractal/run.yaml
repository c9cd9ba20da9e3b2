# The example that `chunkwatch demo` runs: the Mandelbrot set, in three steps. It needs only Node.
#
# Three tiles fail on purpose (see tile.mjs), and each is retried as its cause demands.
name: mandelbrot
upload: [files.mjs, colours.mjs, tile.mjs, strip.mjs, picture.mjs]
axes:
  x: { size: 1280, parts: 12 }
  y: { size: 960, parts: 8 }
resources:
  memory: 200M
  time: 5m

steps:
  # 96 chunks: one for each x and y.
  tile:
    command: node tile.mjs
    maxRunning: 3
    # A crash gets one more try. A chunk that runs out of memory gets twice as much, by default.
    retry: { exit: 1 }
    # For the Pictures tab, and the heat map under Outputs. What later steps read is otherwise left on the cluster.
    fetch: live
    outputs:
      escape: { file: tile.npy, along: { y: 0, x: 1 } }
      preview: { file: tile.png }

  # 8 chunks. Each starts when the 12 tiles of its own row are done, while other tiles still run.
  strip:
    after: tile
    each: [y]
    command: node strip.mjs
    outputs:
      colours: { file: strip.npy, along: { y: 0 } }

  # One chunk, which waits for every strip.
  picture:
    after: strip
    each: []
    command: node picture.mjs
    outputs:
      picture: { file: mandelbrot.png, as: mandelbrot.png }
