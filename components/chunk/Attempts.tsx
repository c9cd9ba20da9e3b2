import { formatDuration, formatSize } from '@/server/model/units';
import type { AttemptView } from '@/server/model/api/views';
import { CpuUse } from '../cost/CpuUse';
import { StateIcon } from '../states/StateIcon';
import { describeState } from '../states/StateLabel';
import { Figure, Unknown } from '../ui/text';
import { Metrics } from './Metrics';
import { RunTime } from './RunTime';

interface Props {
  attempts: AttemptView[];
  /** The attempt whose log and script are on show. */
  shown: AttemptView;
  onShow: (attempt: number) => void;
}

function Row({ attempt, isShown, onShow }: { attempt: AttemptView; isShown: boolean; onShow: () => void }) {
  const { number, state, cause, jobId, node, peakBytes, memoryBytes } = attempt;
  const outcome = describeState(state, cause);
  return (
    <tr
      onClick={onShow}
      className={`cursor-pointer border-t whitespace-nowrap *:pr-2 *:last:pr-0 ${isShown ? '' : 'text-muted hover:text-ink'}`}
    >
      <td>
        <button
          type="button"
          aria-label={`Try ${number}, ${outcome}`}
          title={outcome}
          aria-pressed={isShown}
          className="flex h-7 items-center gap-1.5 aria-pressed:font-semibold"
        >
          <StateIcon state={state} />
          {number}
        </button>
      </td>
      {[jobId, node].map((text, column) => (
        <td key={column} title={text ?? undefined} className="max-w-20 truncate">
          {text ?? <Unknown />}
        </td>
      ))}
      <td>
        <RunTime attempt={attempt} />
      </td>
      <td className="text-right">
        <Figure value={peakBytes} format={formatSize} />
        {memoryBytes !== null && ` / ${formatSize(memoryBytes)}`}
      </td>
    </tr>
  );
}

export function Attempts({ attempts, shown, onShow }: Props) {
  return (
    <div className="flex flex-col gap-1.5 text-xs">
      <div className="max-h-44 overflow-y-auto border-b">
        <table aria-label="Attempts" className="w-full tabular-nums">
          <thead>
            <tr className="text-muted *:pb-1 *:last:text-right">
              {['Try', 'Job', 'Node', 'Ran', 'Memory'].map((title) => (
                <th key={title} scope="col">
                  {title}
                </th>
              ))}
            </tr>
          </thead>
          <tbody>
            {attempts.toReversed().map((attempt) => (
              <Row
                key={attempt.number}
                attempt={attempt}
                isShown={attempt === shown}
                onShow={() => onShow(attempt.number)}
              />
            ))}
          </tbody>
        </table>
      </div>
      {shown !== attempts.at(-1) && (
        <p className="wrap-anywhere">
          <b className="font-semibold">
            Try {shown.number}: {describeState(shown.state, shown.cause)}.
          </b>{' '}
          {shown.evidence}
        </p>
      )}
      <ul aria-label="Phases" className="flex flex-wrap gap-x-3 empty:hidden">
        {attempts.some(({ version }) => (version ?? 1) > 1) && <li>version {shown.version}</li>}
        {Object.entries(shown.phases).map(([phase, seconds]) => (
          <li key={phase} className="wrap-anywhere">
            <span className="text-muted">{phase}</span> {formatDuration(seconds)}
          </li>
        ))}
      </ul>
      <CpuUse attempt={shown} />
      <Metrics metrics={shown.metrics} />
    </div>
  );
}
