import { Download } from 'lucide-react';
import type { CollectionView } from '@/server/model/run/collection';
import { formatSize } from '@/server/model/units';
import type { RunView } from '@/server/model/api/views';
import { download, usePreview } from '../data/outputs';
import { Button } from '../ui/Button';
import { Unloaded } from '../ui/Placeholder';
import { Section } from '../ui/Section';
import { withToast } from '../ui/Toasts';
import { HeatMap } from './HeatMap';

function FirstRows({ rows: [header = [], ...rows] }: { rows: string[][] }) {
  return (
    <div role="region" aria-label="First rows" tabIndex={0} className="overflow-x-auto">
      <table className="text-xs whitespace-nowrap tabular-nums [&_:is(td,th)]:py-1 [&_:is(td,th)]:pr-6">
        <thead className="border-b text-muted">
          <tr>
            {header.map((name, i) => (
              <th key={i}>{name}</th>
            ))}
          </tr>
        </thead>
        <tbody className="divide-y">
          {rows.map((row, i) => (
            <tr key={i}>
              {row.map((cell, j) => (
                <td key={j}>{cell}</td>
              ))}
            </tr>
          ))}
        </tbody>
      </table>
    </div>
  );
}

export function OutputCard({ run, name, collection }: { run: RunView; name: string; collection: CollectionView }) {
  const query = usePreview(run, name, collection.state);
  const preview = query.data;
  const result = collection.results.find((one) => one.name === name);
  const facts = [result?.shape?.join(' × '), result?.bytes && formatSize(result.bytes)].filter(Boolean).join(' · ');
  return (
    <Section title={name} aside={result ? facts : 'Not merged yet'}>
      {result && (
        <div className="flex flex-wrap items-center gap-x-3 gap-y-2">
          {result.bytes !== null && (
            <Button
              onClick={() =>
                void withToast('Preparing…', () => download(run.id, name).then(() => `Downloading ${name}.`))
              }
            >
              <Download aria-hidden size={14} />
              Download
            </Button>
          )}
          <code className="min-w-0 flex-1 basis-64 text-xs text-muted wrap-anywhere select-all">{result.path}</code>
        </div>
      )}
      {result?.note && <p className="text-muted">{result.note}</p>}
      {!preview && <Unloaded what="the preview" query={query} />}
      {preview?.kind === 'none' && <p className="text-muted">{preview.why}</p>}
      {preview?.kind === 'heat' && <HeatMap {...preview} />}
      {preview?.kind === 'table' && <FirstRows rows={preview.rows} />}
    </Section>
  );
}
