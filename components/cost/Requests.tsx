import type { Fit } from '@/server/model/api/cost-views';
import { groupBy } from '@/server/model/lists';
import { formatDuration, formatSize, typedDuration, typedSize } from '@/server/model/units';
import { capitalise } from '../ui/format';
import { Section } from '../ui/Section';
import { Code } from '../ui/text';
import { Table } from './Table';

const formats: Record<Fit['resource'], Record<'shown' | 'typed', (amount: number) => string>> = {
  cores: { shown: (cores) => (cores < 0.05 ? 'under 0.1' : String(Number(cores.toFixed(1)))), typed: String },
  memory: { shown: formatSize, typed: typedSize },
  time: { shown: formatDuration, typed: typedDuration },
};

function Enough({ fit: { resource, asked, enough } }: { fit: Fit }) {
  if (enough === null || enough === asked)
    return <span className="text-muted">{enough === null ? 'cannot tell' : 'as asked'}</span>;
  return <Code>{`${resource}: ${formats[resource].typed(enough)}`}</Code>;
}

function rowOf(fit: Fit) {
  const { resource, asked, used } = fit;
  const { shown } = formats[resource];
  return {
    key: resource,
    name: capitalise(resource),
    cells: [shown(asked), used === null ? null : shown(used), <Enough key="enough" fit={fit} />],
  };
}

export function Requests({ requests }: { requests: Fit[] }) {
  return (
    <Section title="The request that would have done">
      {[...groupBy(requests, ({ step }) => step)].map(([step, fits]) => (
        <div key={step ?? ''} className="flex flex-col gap-1">
          {step && <h3 className="font-medium wrap-anywhere">{step}</h3>}
          <Table
            isEven
            label={step ? `Requests of ${step}` : 'Requests'}
            columns={['Resource', 'Asked', 'Most used', 'Would have done']}
            rows={fits.map(rowOf)}
          />
        </div>
      ))}
      {requests.some(({ enough }) => enough === null) && (
        <p className="caption">
          To tell, ten chunks must be done, and none may still fail at that limit. Cores are judged only for jobs on one
          node without GPUs, whose CPU time is known and is not next to none.
        </p>
      )}
    </Section>
  );
}
