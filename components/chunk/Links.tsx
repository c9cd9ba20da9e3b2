import type { LinkedChunks, RunView } from '@/server/model/api/views';
import { describeCounts } from '@/server/model/attempt/states';
import { showStep } from '../run/address';
import { StateIcon } from '../states/StateIcon';
import { membersOf, stepName } from '../steps/members';
import { formatCount } from '../ui/format';

const chip = 'flex h-6 max-w-full items-center gap-1 rounded-md border px-1.5 hover:bg-wash';

function Linked({ whole, linked: { run, step, counts, total, first } }: { whole: RunView; linked: LinkedChunks }) {
  const member = membersOf(whole).find(({ id }) => id === run);
  const show = (chunk: number | null) => member && showStep(stepName(member), { chunk, state: null, cause: null });
  const isLone = member?.total === 1;
  return (
    <li className={`min-w-0 ${isLone ? '' : 'basis-full'}`}>
      {!isLone && (
        <p>
          <b className="font-semibold">{step}</b> <span className="text-muted">{describeCounts(counts)}</span>
        </p>
      )}
      <div className="flex flex-wrap gap-1">
        {first.map(({ index, name, state }) => (
          <button key={index} type="button" className={chip} onClick={() => show(index)}>
            <StateIcon state={state} label={state} />
            <span className="truncate">{isLone ? step : name}</span>
          </button>
        ))}
        {total > first.length && (
          <button type="button" className={`${chip} text-muted`} onClick={() => show(null)}>
            and {formatCount(total - first.length)} more
          </button>
        )}
      </div>
    </li>
  );
}

/** The chunks of other steps that a chunk waits for, or that use it. */
export function Links({ whole, title, links }: { whole: RunView; title: string; links: LinkedChunks[] }) {
  if (links.length === 0) return null;
  return (
    <div className="grid grid-cols-[3.5rem_minmax(0,1fr)] gap-x-2 text-xs/6">
      <span className="text-muted">{title}</span>
      <ul aria-label={title} className="flex flex-wrap gap-1">
        {links.map((linked) => (
          <Linked key={linked.run} whole={whole} linked={linked} />
        ))}
      </ul>
    </div>
  );
}
