import type { ChunkState } from '@/server/model/attempt/states';

export const glyphBox = 12;
export const glyphStroke = 1.4;

/** Stroked paths, shared by the icons and the grid's canvas. */
export const glyphs: Record<ChunkState, string> = {
  waiting: 'M4.5 6h3',
  queued: 'M3.2 6h.1M5.95 6h.1M8.7 6h.1',
  held: 'M4.6 3.8v4.4M7.4 3.8v4.4',
  running: 'M5 4.3v3.4L7.7 6z',
  suspended: 'M4 4h4L4 8h4',
  finishing: 'M6 3.5v5M4 6.5l2 2 2-2',
  done: 'M3.6 6.2l1.7 1.7 3.1-3.6',
  failed: 'M4 4l4 4M8 4L4 8',
  killed: 'M3.8 8.2l4.4-4.4',
  skipped: 'M4 4l2.2 2L4 8M8.1 4v4',
};

export const colourVariable = (state: ChunkState) => `--color-${state}`;
export const colourOf = (state: ChunkState) => `var(${colourVariable(state)})`;

/** What is left out is drawn as an outline, and in a bar as stripes, so that it reads as a gap. */
export const isHollow = (state: ChunkState) => state === 'skipped';

export const barFillOf = (state: ChunkState) =>
  isHollow(state)
    ? `repeating-linear-gradient(120deg, ${colourOf(state)} 0 2px, transparent 2px 4px)`
    : colourOf(state);

/** Of a figure that is NaN or infinite. The colour is neither a state's nor on the ramp. */
export const oddColour = '#c2188f';
export const oddGlyph = 'M6 3v3.6M6 8.9v.1';
