import { ChevronDown, Download } from 'lucide-react';
import type { RunView } from '@/server/model/api/views';
import { useCollection } from '../data/outputs';
import { collect, saveResult } from '../outputs/collect';
import { stepName } from '../steps/members';
import { Button } from '../ui/Button';
import { Menu } from '../ui/Menu';
import { showStep } from './address';
import { tabsOf } from './tabs';

interface Props {
  whole: RunView;
  /** The whole, or one of its steps. */
  run: RunView;
  small?: boolean;
}

function Fetching({ step, small }: { step: RunView; small?: boolean }) {
  const collection = useCollection(step.id).data;
  if (!collection?.outputs.length) return null;
  const look = small ? 'plain' : 'primary';
  const names = collection.results.flatMap(({ name, state }) => (state === 'there' ? name : []));
  const [first] = names;
  if (first === undefined || !step.collection.merged) {
    const start = () => {
      collect(step);
      showStep(stepName(step), { tab: 'outputs' });
    };
    return (
      !collection.removed && (
        <Button small={small} look={look} busy={collection.progress !== null} onClick={start}>
          Collect the results
        </Button>
      )
    );
  }
  const save = (name: string) => saveResult(step.id, name);
  const button = (
    <Button small={small} look={look} onClick={names.length > 1 ? undefined : () => save(first)}>
      <Download aria-hidden size={small ? 12 : 14} />
      {names.length > 1 ? 'Download a result' : 'Download the result'}
      {names.length > 1 && <ChevronDown aria-hidden size={14} />}
    </Button>
  );
  return names.length > 1 ? <Menu trigger={button} items={names.map((name) => [name, () => save(name)])} /> : button;
}

const hasOutputs = ({ collection, merge }: RunView) => collection.folder !== null || merge !== undefined;

/** The first of them that a run has is where its results are seen best. */
const showing: readonly string[] = ['pictures', 'curves'];

/** What there is to do with a run or a step that is done. A run's results are those of its last step with any. */
export function ResultButtons({ whole, run, small }: Props) {
  const steps = run.steps ?? [run];
  const step = steps.findLast(hasOutputs) ?? steps.at(-1) ?? run;
  const tab =
    tabsOf({ whole, run: step }).find((one) => showing.includes(one)) ?? (hasOutputs(step) ? 'outputs' : 'table');
  return (
    <>
      <Button small={small} onClick={() => showStep(stepName(step), { tab })}>
        See the results
      </Button>
      {hasOutputs(step) && <Fetching step={step} small={small} />}
    </>
  );
}
