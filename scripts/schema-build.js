import { writeFileSync } from 'node:fs';
import { build } from 'esbuild';

/** Node 20 cannot import TypeScript, so the schema's module is bundled first. */
export async function buildSchema(folder) {
  const entryPoints = ['server/formats/run-schema.ts'];
  const { outputFiles } = await build({ entryPoints, bundle: true, format: 'esm', write: false });
  const { runFileSchema } = await import(`data:text/javascript,${encodeURIComponent(outputFiles[0].text)}`);
  writeFileSync(`${folder}/run-file.schema.json`, `${JSON.stringify(runFileSchema, null, 2)}\n`);
}
