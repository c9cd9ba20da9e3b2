import { useRef, useState } from 'react';
import type { ReportPictures } from '@/server/model/api/report-views';
import { chunkName } from '@/server/model/run/coordinates';
import { ChunkPicture } from '../pictures/ChunkPicture';
import { LargePicture } from '../pictures/LargePicture';
import { usualShape } from '../pictures/layout';
import { PicturesTab } from '../pictures/PicturesTab';
import type { RunScope } from '../run/scope';
import { Section } from '../ui/Section';

/** The end of a page would cut through a longer sheet. */
const maxOnOnePage = 20;

interface Props extends ReportPictures {
  scope: RunScope;
}

/** A sample would leave a sheet along the axes nearly empty, so each has its name instead. */
function Sample({ scope: { run, grid }, output, chunks }: Props) {
  const [large, setLarge] = useState<number | null>(null);
  const [{ aspect }, setShape] = useState(usualShape);
  const opener = useRef<HTMLElement>(null);
  const step = ({ x, y }: { x: number; y: number }) => setLarge(chunks[chunks.indexOf(large ?? 0) + x + y] ?? large);
  return (
    <Section title={output} aside="click to enlarge">
      <ul className="grid items-end grid-cols-[repeat(auto-fill,minmax(min(12rem,45%),1fr))] gap-2">
        {chunks.map((chunk, i) => (
          <li key={chunk}>
            <button
              type="button"
              title={chunkName(grid.axes, chunk)}
              className="block w-full text-left"
              onClick={({ currentTarget }) => {
                opener.current = currentTarget;
                setLarge(chunk);
              }}
            >
              <span className="caption line-clamp-2 wrap-anywhere">{chunkName(grid.axes, chunk, 24)}</span>
              <span className="block overflow-hidden rounded-md border" style={{ aspectRatio: aspect }}>
                <ChunkPicture
                  run={run}
                  output={output}
                  chunk={chunk}
                  cell={grid.cells[chunk - 1] ?? 0}
                  onShape={i === 0 ? setShape : undefined}
                />
              </span>
            </button>
          </li>
        ))}
      </ul>
      {large !== null && (
        <LargePicture
          run={run}
          grid={grid}
          output={output}
          chunk={large}
          onStep={step}
          onClose={() => setLarge(null)}
          afterClosing={() => opener.current?.focus()}
        />
      )}
    </Section>
  );
}

/** One output. The page lets the user choose among them, which paper cannot. */
export function Pictures(props: Props) {
  const { scope, output, chunks, isSheet } = props;
  const sample = chunks.length > 0 && <Sample {...props} />;
  if (!isSheet) return sample;
  const sheet = <PicturesTab scope={{ ...scope, opened: null, run: { ...scope.run, pictures: [output] } }} />;
  if (scope.run.total <= maxOnOnePage) return sheet;
  return (
    <>
      <div className="print:hidden">{sheet}</div>
      <div className="hidden print:block">{sample}</div>
    </>
  );
}
