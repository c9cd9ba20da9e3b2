import type { Colouring } from './colours';

const maxListed = 12;

export function Legend({ colouring: { name, values } }: { colouring: Colouring }) {
  if (values.length <= maxListed) {
    return (
      <ul aria-label={`Colours of ${name}`} className="caption flex flex-wrap gap-x-3 gap-y-1 empty:hidden">
        {values.map(({ label, colour }) => (
          <li key={colour} className="flex items-center gap-1.5">
            <span aria-hidden className="h-0.75 w-3.5 rounded-full" style={{ background: colour }} />
            {label}
          </li>
        ))}
      </ul>
    );
  }
  const stops = [0, 0.25, 0.5, 0.75, 1].map((share) => values[Math.round(share * (values.length - 1))]?.colour);
  return (
    <span className="caption flex items-center gap-2">
      {values[0]?.label}
      <span
        aria-hidden
        className="h-2 w-28 shrink-0 rounded-full"
        style={{ background: `linear-gradient(to right, ${stops.join()})` }}
      />
      {values.at(-1)?.label}
    </span>
  );
}
