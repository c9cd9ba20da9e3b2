import type { ReportContents, ReportPart } from '@/server/model/api/report-views';

/** What the server put into this file. */
export const contents = JSON.parse(document.getElementById('contents')?.textContent ?? '') as ReportContents;

export const cutsOf = (run: string, part: ReportPart) =>
  contents.cuts.filter((cut) => cut.run === run && cut.part === part);
