/** remove and clean. */
import { messageOf } from '../model/errors';
import { plural } from '../model/units';
import { agrees } from './agree';
import { connect } from './client';
import { hasTerminal } from './login';
import { exitCodes, type JsonFlag, report, table, tell } from './output';

type RemoveFlags = JsonFlag & { files?: boolean; discard?: boolean };

export async function remove(name: string, { json, files, discard }: RemoveFlags): Promise<void> {
  const client = await connect();
  const params = { id: (await client.call('GET /runs/{id}', { params: { id: name } })).id };
  const losses = files && !discard ? await client.call('GET /runs/{id}/losses', { params }) : [];
  const asks = losses.length > 0 && hasTerminal();
  // What the server refuses, it names itself.
  for (const { text, needsDiscard } of losses) if (asks || !needsDiscard) tell(text);
  if (asks && !(await agrees('Delete all the same? (yes/no) '))) {
    process.exitCode = exitCodes.failed;
    return tell('Nothing was deleted.');
  }
  const result = await client.call('POST /runs/{id}/remove', { params, body: { files, discard: discard ?? asks } });
  const stay = losses.length > 0 || discard ? '' : '; merged results stay';
  report(
    { json },
    result,
    () =>
      `Forgot run ${result.id}. ${files ? `Its folder and chunks are deleted${stay}.` : 'Its files stay where they are.'}`,
  );
}

export async function clean({
  olderThan,
  yes,
  ...flags
}: JsonFlag & { olderThan: string; yes?: boolean }): Promise<void> {
  const client = await connect();
  const runs = await client.call('GET /cleanable', { query: { olderThan } });
  if (runs.length > 0)
    tell(
      table([
        ['ID', 'NAME', 'CLUSTER', 'FOLDER'],
        ...runs.map(({ id, name, cluster, folder }) => [id, name, cluster, folder ?? '']),
      ]),
    );
  const goesAhead =
    runs.length > 0 &&
    (yes === true || (hasTerminal() && (await agrees('Delete these folders? Merged results stay. (yes/no) '))));
  const listed = runs.map(({ id, name, cluster, folder }) => ({ id, name, cluster, folder, deleted: false }));
  for (const run of goesAhead ? listed : []) {
    await client.call('POST /runs/{id}/clean', { params: { id: run.id } }).then(
      () => (run.deleted = true),
      (error: unknown) => {
        tell(`${run.name} (${run.id}) stays. ${messageOf(error)}`);
        process.exitCode = exitCodes.failed;
      },
    );
  }
  report(flags, listed, () => {
    if (runs.length === 0) return `No run was collected more than ${olderThan} ago.`;
    return goesAhead
      ? `Deleted ${plural(listed.filter(({ deleted }) => deleted).length, 'folder')}.`
      : 'Nothing was deleted. Add --yes to delete them.';
  });
}
