# The example that `chunkwatch demo` runs: the Mandelbrot set in 192 tiles. It needs only Node.
#
# Five tiles fail on purpose on their first attempt (see tile.mjs), so that there is something to resume.
name: mandelbrot
upload: [tile.mjs]
command: node tile.mjs
axes:
  x: { size: 1280, parts: 16 }
  y: { size: 960, parts: 12 }
maxRunning: 3
resources:
  memory: 200M
  time: 5m
retry:
  memory: []
outputs:
  image: { file: tile.npy, along: { y: 0, x: 1 } }
