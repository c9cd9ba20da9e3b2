import { useState } from 'react';
import { formatSize, plural } from '@/server/model/units';
import type { RunView } from '@/server/model/api/views';
import type { Axis } from '@/server/model/run/axes';
import { nameOfChunk } from '@/server/model/run/names';
import { keptPageSize, useKept } from '../data/outputs';
import { Button } from '../ui/Button';
import { formatCount } from '../ui/format';
import { Unloaded } from '../ui/Placeholder';
import { Section } from '../ui/Section';
import { FirstRows } from './FirstRows';
import { ShowPictures } from './ShowPictures';

export function KeptCard({ run, axes, name, path }: { run: RunView; axes: Axis[]; name: string; path: string }) {
  const [offset, setOffset] = useState(0);
  const query = useKept(run, name, offset);
  const { files = [], total = 0 } = query.data ?? {};
  const rows = files.map((file) => [
    nameOfChunk(axes, file.chunk),
    file.path,
    file.bytes === null ? 'not there' : formatSize(file.bytes),
  ]);
  return (
    <Section title={name} aside={`Stays on ${run.cluster}`}>
      <code className="text-xs text-muted wrap-anywhere select-all">{path}</code>
      {run.pictures.includes(name) && <ShowPictures output={name} />}
      {!query.data && <Unloaded what="its files" query={query} />}
      {query.data && total === 0 && <p className="text-muted">Each chunk's file is listed here once it is done.</p>}
      {files.length > 0 && <FirstRows label={`Files of ${name}`} rows={[['Chunk', 'File', 'Size'], ...rows]} />}
      {(total > keptPageSize || offset > 0) && (
        <div className="flex items-center gap-2">
          <p className="caption flex-1">
            {formatCount(offset + 1)} to {formatCount(offset + files.length)} of {plural(total, 'file')}
          </p>
          <Button disabled={offset === 0} onClick={() => setOffset(offset - keptPageSize)}>
            Previous
          </Button>
          <Button disabled={offset + keptPageSize >= total} onClick={() => setOffset(offset + keptPageSize)}>
            Next
          </Button>
        </div>
      )}
    </Section>
  );
}
