import { type Axis, axisLabel, placesOf } from '@/server/model/run/axes';

/** The whole of each value that the panel's title has cut, such as a command. */
export function LongValues({ axes, chunk, longerThan }: { axes: Axis[]; chunk: number; longerThan: number }) {
  return placesOf(axes, chunk).map(([axis, position]) => {
    const value = axisLabel(axis, position);
    return (
      value.length > longerThan && (
        <pre
          key={axis.name}
          role="region"
          aria-label={`The whole ${axis.name}`}
          tabIndex={0}
          className="max-h-32 shrink-0 overflow-y-auto rounded-lg border bg-page px-2.5 py-1.5 font-mono text-xs/5 whitespace-pre-wrap wrap-anywhere [font-variant-ligatures:none]"
        >
          {value}
        </pre>
      )
    );
  });
}
