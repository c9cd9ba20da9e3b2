import { formatSize } from '@/server/model/units';
import type { ChunkDetail } from '@/server/model/api/views';
import type { RunScope } from '../run/scope';
import { Placeholder } from '../ui/Placeholder';
import { Code, Figure } from '../ui/text';
import { OutputContent } from './OutputContent';

function Path({ place, path }: { place: string; path: string }) {
  return (
    <>
      <dt className="caption mt-1">{place}</dt>
      <dd className="font-mono text-xs wrap-anywhere select-all">{path}</dd>
    </>
  );
}

export function Files({ scope, chunk: { index, state, files } }: { scope: RunScope; chunk: ChunkDetail }) {
  if (files.length === 0) {
    return (
      <Placeholder title="No files yet">
        <p>
          The files that the run file lists under <Code>outputs</Code> appear here when the chunk is done.
        </p>
      </Placeholder>
    );
  }
  return (
    <ul className="flex flex-col gap-4">
      {files.map(({ name, bytes, remote, local, isOutput }) => (
        <li key={`${isOutput} ${name}`} className="flex flex-col gap-1">
          <p className="flex justify-between gap-3">
            <b className="truncate font-semibold">{name}</b>
            <span className="shrink-0 text-muted">
              <Figure value={bytes} format={formatSize} />
            </span>
          </p>
          {isOutput && state === 'done' && <OutputContent scope={scope} chunk={index} name={name} />}
          <dl>
            {local && <Path place="Fetched to" path={local} />}
            <Path place={`On ${scope.run.cluster}`} path={remote} />
          </dl>
        </li>
      ))}
    </ul>
  );
}
