import type { AgainStep } from '@/server/model/api/again-views';
import { titleOfStep } from '@/server/model/cluster/rerun';
import { firstFew } from '@/server/model/text';
import { Banner } from '../ui/Banner';
import { Listing } from '../ui/text';

function Warnings({ warnings }: { warnings: readonly string[] }) {
  if (warnings.length === 0) return null;
  return (
    <ul className="flex list-disc flex-col gap-0.5 pl-5 text-muted wrap-anywhere">
      {warnings.map((warning) => (
        <li key={warning}>{warning}</li>
      ))}
    </ul>
  );
}

function Step({ step, shared }: { step: AgainStep; shared: readonly string[] }) {
  const { requeue, commands, missing, warnings } = step;
  return (
    <section className="flex flex-col gap-1.5">
      <h3 className="font-medium wrap-anywhere">
        {titleOfStep(step)} <span className="font-normal text-muted">on {step.cluster}</span>
      </h3>
      {requeue.length > 0 && (
        <>
          <p className="caption">The scheduler still has it, so it is requeued:</p>
          <Listing text={firstFew(requeue, 3).join('\n')} />
          <p className="caption">Only if that is refused:</p>
        </>
      )}
      {missing && <Banner>{missing} Name the script above.</Banner>}
      <Listing text={commands.join('\n')} />
      <Warnings warnings={warnings.filter((warning) => !shared.includes(warning))} />
    </section>
  );
}

/** What holds for all of them is said once. */
export function AgainSteps({ steps }: { steps: readonly AgainStep[] }) {
  const [first, ...others] = steps;
  const isShared = (warning: string) => others.length > 0 && others.every(({ warnings }) => warnings.includes(warning));
  const shared = first?.warnings.filter(isShared) ?? [];
  return (
    <>
      <Warnings warnings={shared} />
      {steps.map((step) => (
        <Step key={`${step.cluster} ${step.id} ${step.name}`} step={step} shared={shared} />
      ))}
    </>
  );
}
