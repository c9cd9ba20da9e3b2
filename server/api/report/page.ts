/** Puts a report's contents into the page that scripts/report-build.js made. */
import { readFile } from 'node:fs/promises';
import { html } from 'hono/html';
import { reportOpening } from '../../model/analysis/report';
import type { ReportContents, ReportView } from '../../model/api/report-views';
import { describeCounts } from '../../model/attempt/states';
import { membersOf } from '../../model/steps/members';
import { packageFile } from '../../system/paths';
import { asJson } from './draft';

/** A mail program's preview runs no script. */
const withoutScript = ({ run, madeAt }: ReportContents) =>
  html`<noscript><div class="flex flex-col gap-2 p-4">
<h1 class="text-xl font-semibold">${run.name}</h1>
<p>${describeCounts(run.counts)}, as of ${new Date(madeAt).toUTCString()}.</p>
<p>This preview cannot draw the report. Save the file, and open it in a browser.</p>
</div></noscript>`;

export async function reportOf(contents: ReportContents): Promise<ReportView> {
  const { run, madeAt, masked, cuts } = contents;
  const page = await readFile(packageFile('dist', 'report.html'), 'utf8');
  const data = `<script type="application/json" id="contents">${asJson(contents)}</script>`;
  const own = `${String(await withoutScript(contents))}\n${data}`;
  // A function, since `$&` in a text would mean something.
  const whole = `${reportOpening}\n${page.replace('<!--contents-->', () => own)}`;
  const stepOf = (id: string) => membersOf(run).find((member) => member.id === id)?.step?.name;
  const name = run.name.replace(/[^\p{L}\d_]+/gu, '-').slice(0, 60);
  return {
    name: `${name}-${run.step?.whole ?? run.id}-report.html`.replace(/^-+/, ''),
    html: whole,
    bytes: Buffer.byteLength(whole),
    madeAt,
    isGoing: run.state === 'running',
    masked,
    cuts: cuts.map(({ run: id, part, text }) => `${[stepOf(id), part].filter(Boolean).join(', ')}: ${text}`),
  };
}
