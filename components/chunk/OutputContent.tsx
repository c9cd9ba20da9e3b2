import { useRef, useState } from 'react';
import { formatSize } from '@/server/model/units';
import { useContent } from '../data/contents';
import { LargePicture } from '../pictures/LargePicture';
import { PictureImage } from '../pictures/PictureImage';
import type { RunScope } from '../run/scope';
import { Unloaded } from '../ui/Placeholder';
import { Listing } from '../ui/text';

/** What one output of a done chunk holds, if that is a picture or text. */
export function OutputContent({ scope: { run, grid }, chunk, name }: { scope: RunScope; chunk: number; name: string }) {
  const query = useContent(run, chunk, name);
  const [isLarge, setLarge] = useState(false);
  const button = useRef<HTMLButtonElement>(null);
  const content = query.error ? undefined : query.data;
  if (!content) return <Unloaded what={name} query={query} />;
  if (content.kind === 'none')
    return content.reason === 'binary' ? null : <p className="text-muted wrap-anywhere">{content.why}</p>;
  if (content.kind === 'text') {
    const { text, shownBytes, bytes } = content;
    if (bytes === 0) return <p className="text-muted">It is empty.</p>;
    return (
      <>
        <div
          role="group"
          aria-label={`Text of ${name}`}
          tabIndex={0}
          className="max-h-72 overflow-y-auto rounded-lg border *:border-0"
        >
          <Listing text={text} />
        </div>
        {shownBytes < bytes && (
          <p className="caption">Only the first {formatSize(shownBytes)} are shown. The file has the rest.</p>
        )}
      </>
    );
  }
  return (
    <>
      <button
        ref={button}
        type="button"
        title="Enlarge"
        className="cursor-zoom-in! overflow-hidden rounded-lg border"
        onClick={() => setLarge(true)}
      >
        <PictureImage picture={content} alt={name} className="max-h-96 w-full" />
      </button>
      {isLarge && (
        <LargePicture
          run={run}
          grid={grid}
          output={name}
          chunk={chunk}
          onClose={() => setLarge(false)}
          afterClosing={() => button.current?.focus()}
        />
      )}
    </>
  );
}
