import type { Message, RunNews } from '../../model/notify/message';
import { type Failures, newsOfRun } from '../../model/notify/text';
import { sum } from '../../model/lists';
import type { Home } from '../../system/paths';
import type { Whole } from '../steps/whole';
import { groupFailures } from '../views/run';
import { wholeView } from '../views/whole';

export function runInMessage({ id, name, state, counts, steps }: Whole): Message['run'] {
  return { id, name, state, total: sum(steps.map(({ cells }) => cells.length)), counts };
}

export function messageAbout(whole: Whole, event: RunNews, home: Home): Message {
  const failures = whole.members.flatMap((tracked): Failures[] => {
    const { run, counts } = tracked;
    const step = run.spec.step?.name;
    const address = step ? `${whole.id}/${step}` : whole.id;
    return groupFailures(tracked).map((group) => ({ group, address, step, axes: run.spec.axes, counts }));
  });
  const { notice, watchedOnly } = wholeView(whole, home);
  return newsOfRun(event, runInMessage(whole), failures, { notice, canResume: !watchedOnly });
}
