import { open, realpath, rename, rm, stat, writeFile } from 'node:fs/promises';
import { dirname, resolve } from 'node:path';
import { describeMasked, describeSaved, reportOpening } from '../model/analysis/report';
import { badInput, messageOf, UserError } from '../model/errors';
import { expandHome } from '../system/paths';
import { connect } from './client';
import { type JsonFlag, report, tell } from './output';

async function isReport(file: string): Promise<boolean> {
  const handle = await open(file);
  const { buffer } = await handle.read({ buffer: Buffer.alloc(reportOpening.length) }).finally(() => handle.close());
  return buffer.toString() === reportOpening;
}

/** An earlier report is replaced in one step, so that it survives a full disk. Nothing else is replaced. */
async function save(file: string, html: string): Promise<void> {
  const found = await stat(file).catch(() => null);
  if (found?.isDirectory()) throw badInput(`${file} is a folder. Give --out a file's name, as in ${file}/report.html.`);
  if (found && !(found.isFile() && (found.size === 0 || (await isReport(file)))))
    throw badInput(
      `${file} is there already, and is no report of chunkwatch's. Give --out another name, or delete it.`,
    );
  if (!(await stat(dirname(file)).catch(() => null))?.isDirectory())
    throw badInput(`There is no folder ${dirname(file)}. Make it, or give --out another place.`);
  const place = found ? await realpath(file) : file;
  const draft = `${place}.${process.pid}.part`;
  await writeFile(draft, html, { mode: found?.mode })
    .then(() => rename(draft, place))
    .finally(() => rm(draft, { force: true }));
}

export async function writeReport(run: string, flags: JsonFlag & { out?: string }): Promise<void> {
  const client = await connect();
  const { html, name, ...made } = await client.call('GET /runs/{id}/report', { params: { id: run } });
  const { out = './' } = flags;
  const file = resolve(expandHome(out), out.endsWith('/') ? name : '');
  await save(file, html).catch((error: unknown) => {
    throw error instanceof UserError ? error : new Error(`${file} cannot be written: ${messageOf(error)}`);
  });
  for (const cut of made.cuts) tell(cut);
  report(flags, { file, ...made }, () => `${describeSaved(file, made)}\n${describeMasked(made.masked)}`);
}
