import { pointsAsCsv, pointsHeader } from '../model/analysis/curves';
import type { PointPage } from '../model/api/series-views';
import { printable } from '../model/text';
import { connect } from './client';
import { asJson, type JsonFlag, warn, write } from './output';

interface Flags extends JsonFlag {
  csv?: boolean;
  name?: string;
  only?: string;
  where?: string[];
}

/** There may be millions of values, so each page is printed as it comes. */
export async function metrics(id: string, { csv, name, only, where }: Flags): Promise<void> {
  const client = await connect();
  const run = await client.call('GET /runs/{id}', { params: { id } });
  const params = { id: run.id };
  let count = 0;
  for (let from: string | null | undefined; from !== null; ) {
    const page: PointPage = await client.call('GET /runs/{id}/metrics', { params, query: { name, only, where, from } });
    page.warnings.forEach(warn);
    if (!from) await write(csv ? pointsHeader(run.steps !== undefined) : '[');
    if (!csv) await write(page.points.map((point) => `${count++ > 0 ? ',' : ''}\n  ${asJson(point)}`).join(''));
    else await write(process.stdout.isTTY ? printable(pointsAsCsv(page.points)) : pointsAsCsv(page.points));
    from = page.next;
  }
  if (!csv) await write(count > 0 ? '\n]\n' : ']\n');
}
