import type { Fit } from '@/server/model/api/cost-views';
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

export function Requests({ requests }: { requests: Fit[] }) {
  const rows = requests.map((fit) => {
    const { resource, step, asked, used } = fit;
    const { shown } = formats[resource];
    return {
      key: `${step} ${resource}`,
      name: (
        <>
          {capitalise(resource)} {step && <span className="font-normal text-muted">of {step}</span>}
        </>
      ),
      cells: [shown(asked), used === null ? null : shown(used), <Enough key="enough" fit={fit} />],
    };
  });
  return (
    <Section title="The request that would have done">
      <Table label="Requests" columns={['For each job', 'Asked', 'Most used', 'Would have done']} rows={rows} />
      {requests.some(({ enough }) => enough === null) && (
        <p className="caption">
          It takes ten chunks that are done to tell, and none that still fails at that limit. Cores are judged only for
          jobs on one node, without GPUs.
        </p>
      )}
    </Section>
  );
}
