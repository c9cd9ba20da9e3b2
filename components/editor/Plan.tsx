import { useState } from 'react';
import type { PlanView } from '@/server/model/api/plan-views';
import { plural } from '@/server/model/units';
import { ClusterTrouble } from '../clusters/ClusterTrouble';
import { describeAxes } from '../runs/describe';
import { Button } from '../ui/Button';
import { Facts } from '../ui/Facts';
import { formatCount } from '../ui/format';
import { Section } from '../ui/Section';
import { Listing } from '../ui/text';
import { PlannedSteps } from './PlannedSteps';

interface Props {
  plan: PlanView;
  /** Takes the run file that was made for a script or a list into the editor. */
  onEdit: (runFile: NonNullable<PlanView['runFile']>) => void;
}

export function Plan({ plan, onEdit }: Props) {
  const { total, shape, chosen, jobs, cluster, runFile, steps, mergeTo } = plan;
  const [stepName, setStepName] = useState<string | null>(null);
  const step = steps?.find((one) => one.step === stepName) ?? steps?.[0];
  const { variables, script, problem } = step ?? plan;
  const ofStep = step ? ` of ${step.step}` : '';
  return (
    <Section title="What will be sent" aside={steps ? plural(steps.length, 'step') : describeAxes(shape)}>
      <Facts
        className="grid-cols-3"
        facts={{
          Chunks: chosen < total ? `${formatCount(chosen)} of ${formatCount(total)}` : formatCount(total),
          Jobs: formatCount(jobs),
          Cluster: cluster,
        }}
      />
      {steps && step && <PlannedSteps steps={steps} current={step} onChoose={setStepName} />}
      {!steps && mergeTo.length > 0 && (
        <p className="caption wrap-anywhere">A job then merges to {mergeTo.join(', ')}.</p>
      )}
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
      <h3 className="caption">The first chunk{ofStep} gets</h3>
      <Listing
        text={Object.entries(variables)
          .map(([name, value]) => `${name}=${value}`)
          .join('\n')}
      />
      <h3 className="caption">The first job script{ofStep}</h3>
      {script === null ? <ClusterTrouble name={cluster}>{problem}</ClusterTrouble> : <Listing text={script} />}
    </Section>
  );
}
