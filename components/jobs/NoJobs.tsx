import Link from 'next/link';
import type { ClusterView } from '@/server/model/api/cluster-views';
import type { JobFilter } from '@/server/model/api/job-page';
import { Button } from '../ui/Button';
import { Loading, Placeholder } from '../ui/Placeholder';
import { Code } from '../ui/text';

interface Props {
  filter: JobFilter;
  clusters: ClusterView[];
  onShowAll: () => void;
}

export function NoJobs({ filter, clusters, onShowAll }: Props) {
  const chosen = clusters.filter(({ name }) => (filter.cluster ? name === filter.cluster : name !== 'local'));
  const unheard = chosen.find(({ name, polledAt, problem }) => name !== 'local' && !polledAt && !problem);
  if (unheard) return <Loading what={`the jobs of ${unheard.name}`} />;
  if (filter.search || filter.state || (filter.cluster && chosen.length === 0)) {
    return (
      <Placeholder title="No job matches">
        <p>The search looks at ids, names, queues, nodes and error lines.</p>
        <Button onClick={onShowAll}>Show all jobs</Button>
      </Placeholder>
    );
  }
  return (
    <Placeholder title="No jobs yet">
      <p>Your jobs appear here however you submit them, and stay for 30 days.</p>
      {chosen.length > 0 ? (
        <p>
          Submit one as you always do, or with <Code>chunkwatch submit job.sbatch</Code>
        </p>
      ) : (
        <p>
          <Link href="/clusters" prefetch={false} className="text-ink underline">
            Connect a cluster
          </Link>
          , or try a script on this machine with <Code>chunkwatch submit job.sbatch</Code>
        </p>
      )}
    </Placeholder>
  );
}
