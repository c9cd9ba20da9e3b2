import { Download } from 'lucide-react';
import type { Axis } from '@/server/model/run/axes';
import type { ResultView } from '@/server/model/run/collection';
import { resultStates } from '@/server/model/run/gaps';
import { describeChunks } from '@/server/model/run/names';
import { formatSize } from '@/server/model/units';
import { Banner } from '../ui/Banner';
import { Button } from '../ui/Button';
import { saveResult } from './collect';

export const isLost = ({ state }: ResultView) => state === 'gone' || state === 'changed';

export function ResultFile({ run, axes, result }: { run: string; axes: Axis[]; result: ResultView }) {
  const { name, path, bytes, shape, note, warnings, lacks, state } = result;
  const facts = [
    shape?.join(' × '),
    bytes === null ? 'a folder' : formatSize(bytes),
    lacks && `without ${describeChunks(axes, lacks)}`,
  ];
  const notes = note?.split('\n').filter((line) => !warnings.includes(line)) ?? [];
  return (
    <div className="flex flex-col gap-2">
      <div className="flex flex-wrap items-center gap-x-3 gap-y-2">
        <Button disabled={isLost(result)} onClick={() => saveResult(run, name)}>
          <Download aria-hidden size={14} />
          {bytes === null ? 'Download .tar' : 'Download'}
        </Button>
        <code className="min-w-0 flex-1 basis-64 text-xs text-muted wrap-anywhere select-all">{path}</code>
        <p className="caption">
          {facts.filter(Boolean).join(' · ')}
          {state !== 'there' && (
            <>
              {' · '}
              <span className={isLost(result) ? 'font-medium text-danger' : 'font-medium'}>{resultStates[state]}</span>
            </>
          )}
        </p>
      </div>
      {warnings.map((warning) => (
        <Banner key={warning}>{warning}</Banner>
      ))}
      {notes.length > 0 && <p className="text-muted wrap-anywhere">{notes.join(' ')}</p>}
    </div>
  );
}
