import { LaunchedDriver } from '../../engine/launched/driver';
import type { Named } from '../../engine/runs/registry';
import { withoutNotify } from '../../formats/notify-text';
import type { ReportContents } from '../../model/api/report-views';
import { stepNameOf } from '../../model/steps/names';
import { originOf } from '../../sources/native/origin';
import { bytesOf, type Draft } from './draft';

/** The run file and its batch scripts, masked. An adopted run has neither. */
export function filesOf({ whole, steps }: Named, draft: Draft, room: number): ReportContents['files'] {
  const { driver, run } = steps[0];
  if (!(driver instanceof LaunchedDriver)) return [];
  const typed = originOf(run).text;
  const text = withoutNotify(typed);
  if (text !== typed) draft.secrets.masked.add('the settings of notify');
  const scripts = steps.flatMap(({ run: { spec } }) =>
    spec.script ? { title: `Batch script${stepNameOf(spec) && ` of ${stepNameOf(spec)}`}`, text: spec.command } : [],
  );
  const files = draft.masked([{ title: 'Run file', text }, ...scripts]);
  return files.map(({ title, text }) => {
    const share = room / files.length / bytesOf(text);
    if (share >= 1) return { title, text };
    // What makes a run file long is a list in its middle.
    const half = Math.ceil((share * text.length) / 2);
    const [kept, all] = [half, text.length].map((count) => count.toLocaleString('en'));
    draft.cut(whole, 'files', `${title}: the first and the last ${kept} of its ${all} characters.`);
    return { title, text: `${text.slice(0, half)}\n⋮\n${text.slice(-half)}` };
  });
}
