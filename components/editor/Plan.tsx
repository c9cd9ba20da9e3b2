import type { PlanView } from '@/server/model/api/views';
import { ClusterTrouble } from '../clusters/ClusterTrouble';
import { Button } from '../ui/Button';
import { Facts } from '../ui/Facts';
import { formatCount } from '../ui/format';
import { Section } from '../ui/Section';
import { Listing } from '../ui/text';

interface Props {
  plan: PlanView;
  /** Takes the run file that was made for a script or a list into the editor. */
  onEdit: (runFile: NonNullable<PlanView['runFile']>) => void;
}

export function Plan({ plan, onEdit }: Props) {
  const { total, shape, chosen, jobs, cluster, variables, script, problem, runFile } = plan;
  const axes = shape.map(({ name, length }) => `${formatCount(length)} ${name}`).join(' × ');
  return (
    <Section title="What will be sent" aside={axes}>
      <Facts
        className="grid-cols-3"
        facts={{
          Chunks: chosen < total ? `${formatCount(chosen)} of ${formatCount(total)}` : formatCount(total),
          Jobs: formatCount(jobs),
          Cluster: cluster,
        }}
      />
      {runFile && (
        <>
          <div className="flex items-end justify-between gap-2">
            <h3 className="caption">The same as a run file</h3>
            <Button small onClick={() => onEdit(runFile)}>
              Open in the editor
            </Button>
          </div>
          <Listing text={runFile.text} />
        </>
      )}
      <h3 className="caption">The first chunk gets</h3>
      <Listing
        text={Object.entries(variables)
          .map(([name, value]) => `${name}=${value}`)
          .join('\n')}
      />
      <h3 className="caption">The first job script</h3>
      {script === null ? <ClusterTrouble name={cluster}>{problem}</ClusterTrouble> : <Listing text={script} />}
    </Section>
  );
}
