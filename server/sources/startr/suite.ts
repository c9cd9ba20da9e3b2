/** A startR suite: its definition, where its two sides lie, and the names of its chunks' files. */
import { basename } from 'node:path';
import { z } from 'zod';
import { readRds } from '../../formats/rds/compression';
import { memberOf, numbersOf, stringsOf } from '../../formats/rds/value';
import type { Place } from '../../model/attempt/attempt';
import { type Axis, maxChunks, positionsOf, totalChunks } from '../../model/run/axes';
import { badInput } from '../../model/errors';
import { adoptedSpec } from '../../model/run/run';
import type { Definition, SourceContext, Target } from '../source';

export const definitionFile = 'startR_chunking.def';

const side = z.object({ path: z.string(), isHere: z.boolean() }).nullable();

export const suiteSchema = z.object({
  isForeign: z.boolean(),
  name: z.string(),
  twoWay: z.boolean(),
  /** Where ecFlow and R keep it, and where the jobs run. */
  workstation: side,
  scratch: side,
  /** It is not where its job scripts say, so it is only read. */
  isMoved: z.boolean(),
  server: z.object({ host: z.string(), port: z.string().nullable() }),
  /** By startR's own names. */
  figures: z.record(z.string(), z.number()),
});

export type Suite = z.infer<typeof suiteSchema>;

/** What `Compute(wait = FALSE)` returned. */
export async function readExec(bytes: Buffer) {
  const exec = await readRds(bytes).catch(() => undefined);
  const [id] = numbersOf(memberOf(exec, 'suite_id')) ?? stringsOf(memberOf(exec, 'suite_id')) ?? [];
  const text = (value: Parameters<typeof stringsOf>[0]) => String((stringsOf(value) ?? numbersOf(value))?.[0] ?? '');
  if (id === undefined) return null;
  const server = memberOf(exec, 'ecflow_server');
  const timings = memberOf(exec, 'timings');
  const figures = ['threads_load', 'threads_compute', 'bychunks_setup', 'transfer'].flatMap((name) =>
    (numbersOf(memberOf(timings, name)) ?? []).slice(0, 1).map((value) => [name, value ?? 0] as const),
  );
  return {
    folder: `${text(memberOf(exec, 'ecflow_suite_dir'))}/STARTR_CHUNKING_${id}`,
    server: { host: text(memberOf(server, 'host')), port: text(memberOf(server, 'port')) || null },
    figures: Object.fromEntries(figures),
  };
}

export const variableIn = (definition: string, name: string) =>
  new RegExp(`^\\s*edit ${name} +'?(.*?)'?\\s*$`, 'm').exec(definition)?.[1] ?? '';

/** The first task's families, innermost first, which is the order of the names of files. */
function axesOf(definition: string): Axis[] {
  const head = definition.slice(0, definition.search(/^\s*task /m));
  const families = [...head.matchAll(/^\s*family (\w[\w.]*)_CHUNK_1\s[^]*?edit \S+_N '?(\d+)/gm)];
  return families.map(([, name = '', count]): Axis => ({ kind: 'count', name, count: Number(count) })).reverse();
}

/** Where `other` would be if it had been moved along with `recorded`, which now lies at `actual`. */
function movedAlong(actual: string, recorded: string, other: string): string | null {
  const parts = recorded.split('/');
  const others = other.split('/');
  const shared = parts.findIndex((part, i) => part !== others[i]);
  const tail = `/${parts.slice(shared).join('/')}`;
  if (actual === recorded) return other;
  return shared >= 0 && actual.endsWith(tail)
    ? `${actual.slice(0, -tail.length)}/${others.slice(shared).join('/')}`
    : null;
}

export async function adoptSuite(target: Target, { files }: SourceContext): Promise<Definition<Suite>> {
  const { path, isHere, isForeign, savedFile } = target;
  const folder = { path, isHere };
  const exec = savedFile && (await readExec(savedFile));
  const definitionAt = async (place: Place) =>
    (await files.listIfThere(place, `-maxdepth 1 -name ${definitionFile}`))?.get(definitionFile);
  const [definition = ''] = await files.texts([await definitionAt(folder)]);
  const name = /^suite (\w+)/m.exec(definition)?.[1];
  const axes = axesOf(definition);
  if (!name || axes.length === 0 || !(totalChunks(axes) >= 1 && totalChunks(axes) <= maxChunks))
    throw badInput(`${folder.path}/${definitionFile} does not define a suite of 1 to 1,000,000 chunks.`);
  const [home = '', remote = ''] = ['ECF_HOME', 'REMOTE_ECF_HOME'].map((key) =>
    variableIn(definition, key).replace(/\/+/g, '/').replace(/\/$/, ''),
  );

  const hasReplies = async () => (await files.list(folder, "-name 'Chunk.submit_time'")).size > 0;
  const homeBeside = movedAlong(folder.path, remote, home);
  const remoteBeside = movedAlong(folder.path, home, remote);
  const isScratch = !folder.isHere && remoteBeside === null && (homeBeside !== null || (await hasReplies()));
  const other = isScratch ? homeBeside : remoteBeside;
  const isMoved = folder.path !== (isScratch ? remote : home);
  let [workstation, scratch]: (Place | null)[] = isScratch
    ? [null, folder]
    : [folder, other === null ? null : { path: other, isHere: false }];
  // R may have run on this machine, or on the login node.
  for (const place of isScratch && other !== null ? [true, false].map((isHere) => ({ path: other, isHere })) : []) {
    if (!workstation && (await definitionAt(place))) workstation = place;
  }
  if (isMoved && scratch && !(await definitionAt(scratch))) scratch = null;

  const figures = {
    concurrent_chunks: Number(/limit max_jobs (\d+)/.exec(definition)?.[1] ?? 1),
    cores_per_job: Number(variableIn(definition, 'CORES_PER_JOB')) || 1,
    ...exec?.figures,
  };
  const origin: Suite = {
    name,
    isForeign,
    isMoved,
    figures,
    workstation: workstation ?? null,
    scratch: scratch ?? null,
    twoWay: variableIn(definition, 'BIDIRECTIONAL') === 'TRUE',
    server: exec?.server ?? { host: variableIn(definition, 'ECF_HOST'), port: null },
  };
  return {
    folder: (scratch ?? folder).path,
    origin,
    spec: adoptedSpec(basename(name), axes),
    spent: {
      setup: exec?.figures.bychunks_setup ?? 0,
      upload: exec?.figures.transfer ?? 0,
      transferBack: 0,
      merge: null,
    },
  };
}

export function namesOfChunk({ name }: Suite, axes: readonly Axis[], chunk: number) {
  const places = positionsOf(axes, chunk).map((position, i) => ({ axis: axes[i]?.name, index: position + 1 }));
  return {
    /** As ecFlow knows it; without its first slash, it is also where the task's files lie. */
    task: `/${name}/computation/${places
      .map(({ axis, index }) => `${axis}_CHUNK_${index}/`)
      .reverse()
      .join('')}Chunk`,
    /** Follows an output's name. */
    suffix: `__${places.map(({ axis, index }) => `${axis}_${index}__`).join('')}`,
    marker: places.map(({ index }) => `x_${index}__`).join(''),
  };
}
