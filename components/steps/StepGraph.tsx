import { type ReactNode, useId } from 'react';
import { useWidth } from '../ui/useWidth';
import { type Arrow, type GraphNode, layOutGraph } from './layout';

export interface Card extends GraphNode {
  title: string;
  content: (isStacked: boolean) => ReactNode;
}

const headLength = 6;

/** It bends only where it changes both column and level, and then ends level, as its head does. */
function pathOf({ points }: Arrow): string {
  const parts = points.map(({ x, y }, i) => {
    const before = points[i - 1];
    if (!before) return `M${x} ${y}`;
    if (before.x === x || before.y === y) return `L${x} ${y}`;
    const end = x - Math.sign(x - before.x) * headLength;
    const middle = (before.x + end) / 2;
    return `C${middle} ${before.y} ${middle} ${y} ${end} ${y}H${x}`;
  });
  return parts.join('');
}

interface Props {
  cards: Card[];
  current: string;
  onChoose: (name: string) => void;
  /** The width that it has while no panel is open, so that opening one does not change its form. */
  room?: number;
}

export function StepGraph({ cards, current, onChoose, room }: Props) {
  const [measured, width] = useWidth();
  const id = useId();
  const { isStacked, boxes, arrows, ...size } = layOutGraph(cards, width, room);
  const touchesCurrent = ({ from, to }: Arrow) => from === current || to === current;
  const titlesOf = (names: readonly string[]) =>
    cards.filter(({ name }) => names.includes(name)).map(({ title }) => title);
  return (
    <div ref={measured} role="group" aria-label="Steps" className="overflow-x-auto">
      {width > 0 && (
        <div className="relative" style={size}>
          <svg aria-hidden className="absolute inset-0 fill-none" {...size}>
            <marker id={id} markerUnits="userSpaceOnUse" orient="auto" overflow="visible">
              <path d={`M0 0l-${headLength} -3.5v7z`} className="fill-muted" />
            </marker>
            {arrows
              .toSorted((a, b) => Number(touchesCurrent(a)) - Number(touchesCurrent(b)))
              .map((arrow) => (
                <path
                  key={`${arrow.from} ${arrow.to}`}
                  data-arrow={`${arrow.from} → ${arrow.to}`}
                  d={pathOf(arrow)}
                  markerEnd={`url(#${id})`}
                  strokeLinejoin="round"
                  strokeWidth={1.25}
                  className={touchesCurrent(arrow) ? 'stroke-muted' : 'stroke-muted/45'}
                />
              ))}
          </svg>
          {cards.map(({ name, title, after, content }) => (
            <button
              key={name}
              type="button"
              title={after.length > 0 ? `${title}, after ${titlesOf(after).join(' and ')}` : title}
              aria-pressed={name === current}
              onClick={() => onChoose(name)}
              style={boxes.get(name)}
              className="absolute flex flex-col justify-center gap-1 overflow-hidden rounded-lg border bg-card px-2.5 text-left -outline-offset-2 hover:border-muted aria-pressed:border-ink aria-pressed:inset-ring aria-pressed:inset-ring-ink/40"
            >
              {content(isStacked)}
            </button>
          ))}
        </div>
      )}
    </div>
  );
}
