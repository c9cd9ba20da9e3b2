export const queueColour = 'color-mix(in srgb, var(--color-muted) 40%, var(--color-card))';
// Apart from the colours of states, and dark enough for white text in both themes.
const workColours = [
  '#8b5cb8',
  '#1b7f8c',
  '#3f5f9e',
  '#a2622a',
  '#a84d7f',
  '#667a2b',
  '#5f5bc4',
  '#87654f',
  '#47707a',
  '#7d3f8f',
  '#8a7420',
  '#2f6f9f',
];

export const queuePhase = 'queue';

/** For phases, the list is the profile's `phaseOrder`, whichever of them a chart shows. */
export function phaseColour(phases: string[], phase: string): string {
  const position = phases.filter((name) => name !== queuePhase).indexOf(phase);
  return workColours[position % workColours.length] ?? queueColour;
}

export function PhaseName({ phases, phase }: { phases: string[]; phase: string }) {
  return (
    <span className="flex min-w-0 items-center gap-1.5">
      <span className="size-2.5 shrink-0 rounded-full" style={{ background: phaseColour(phases, phase) }} />
      <span className="whitespace-normal wrap-anywhere">{phase}</span>
    </span>
  );
}
