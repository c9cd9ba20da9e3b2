import { glyphBox, glyphStroke, oddColour, oddGlyph } from './looks';

/** Marks a figure that is NaN or infinite, as on the grid. */
export function OddMark() {
  return (
    <svg aria-hidden viewBox={`0 0 ${glyphBox} ${glyphBox}`} className="size-3.5 shrink-0">
      <rect width={glyphBox} height={glyphBox} rx={3} fill={oddColour} />
      <path d={oddGlyph} stroke="white" strokeWidth={glyphStroke} strokeLinecap="round" />
    </svg>
  );
}
