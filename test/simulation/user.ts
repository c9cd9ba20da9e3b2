// The user's requests, each entered in the ledger so that it knows what was asked for and what was acknowledged.
import { eventViews } from '../../server/engine/views/events';
import { collectionView } from '../../server/engine/views/outputs';
import { stateOfCell } from '../../server/model/attempt/states';
import { parseChunkList } from '../../server/model/ranges';
import { coordinatesOf } from '../../server/model/run/axes';

/** The chunks that a request means, in each step. `where` is one NAME=VALUE here. */
function meantBy(world, id, { only, where }) {
  const { whole, steps } = world.engine.runs.select(id);
  return (only || where ? steps : whole.withMerges(steps)).flatMap((tracked) => {
    const { run, cells } = tracked;
    const folder = world.folderOf(run.id);
    const [name, value] = where?.[0].split('=') ?? [];
    const chunks = (folder ? parseChunkList(only ?? `1-${cells.length}`, cells.length) : []).filter(
      (chunk) => !where || coordinatesOf(run.spec.axes, chunk)[name] === value,
    );
    return chunks.map((chunk) => ({ tracked, folder, chunk, record: world.ledger.of(folder, chunk) }));
  });
}

function asking(world, id, action, request, call) {
  const { process, ledger } = world;
  const meant = meantBy(world, id, request);
  const asked = meant.map(({ record }) => [record, action]);
  // A correction may add inputs to any later chunk.
  const changed = request.update ? meantBy(world, world.engine.runs.select(id).whole.id, {}) : meant;
  for (const { folder, chunk } of ['resume', 'skip'].includes(action) ? changed : [])
    for (const record of ledger.lineage.after(folder, [chunk]))
      asked.push([record, 'outdate'], ...(action === 'skip' ? [[record, 'skip']] : []));
  // It may add chunks, which it then resumes too. The first chunk's record stands for those.
  if (request.update) for (const { folder } of changed) asked.push([ledger.of(folder, 1), 'update']);
  let isOpen = true;
  const close = () => {
    if (!isOpen) return;
    isOpen = false;
    for (const [record, what] of asked) {
      record.open[what]--;
      record.asked[what] = world.time.now;
    }
  };
  for (const [record, what] of asked) {
    record.open[what] = (record.open[what] ?? 0) + 1;
    // A chunk that was skipped for want of inputs comes back with them, whatever it was before.
    const comesBack = what === 'outdate' && ledger.wasAsked(record, 'skip', 0) && record.setAside?.action !== 'skip';
    if (what === 'resume' || comesBack) record.setAside = null;
  }
  // A server that dies never answers.
  process.onDeath.push(close);
  return call(meant).finally(close);
}

/** `id` is that of a run, a step or a whole. */
export function act(world, id, action, request = {}) {
  const named = world.engine.runs.select(id);
  world.log('user:', action, named.isWhole ? named.whole.name : named.steps[0].run.spec.name, request);
  return asking(world, id, action, request, async (meant) => {
    const { process } = world;
    const before = meant.map(({ tracked, chunk }) => stateOfCell(tracked.cellOf(chunk)));
    const result = await world.engine.commands.act(named, action, request);
    // A hold that comes too late lapses, and its chunk may be tried again.
    const stands = (state, { tracked, chunk, record }) =>
      ({
        kill: !['done', 'failed', 'killed', 'skipped'].includes(state),
        hold: state === 'waiting' && !tracked.live.has(chunk),
        skip: state !== 'skipped' && !named.isWhole,
      })[action] && !(record.open.outdate > 0 && world.ledger.wasAsked(record, 'skip', 0));
    for (const [i, one] of meant.entries()) {
      const { record, tracked, folder } = one;
      const mayBeResumed = record.open.resume || world.ledger.of(folder, 1).open.update;
      if (!process.isDead && !mayBeResumed && stands(before[i], one) && !world.isBehind(tracked))
        record.setAside = { action, at: world.time.now };
      // Of a kill that is under way and a hold after it, either may name the state. No job follows either way.
      else if (action === 'hold' && record.setAside?.action === 'kill') record.setAside.action = action;
    }
    return result;
  });
}

export function markDone(world, id, only) {
  world.log('user: done', world.tracked(id).run.spec.name, only);
  return asking(world, id, 'done', { only }, () =>
    world.engine.commands.markDone(world.engine.runs.select(id), { only }),
  );
}

export const collection = (world, id) => collectionView(world.tracked(id), world.engine.outputs);

export const collector = (world, id) => world.engine.outputs.of(world.tracked(id));

/** Collects a run. Gives its result, or else the state in which collecting ended. */
export async function collected(world, id) {
  await collector(world, id).request({});
  await world.until(() => !collector(world, id).isUnderWay);
  const { results, state } = await collection(world, id);
  return state === 'merged' ? world.disk.get(results[0].path) : state;
}

export const events = (world, id) => eventViews(world.engine.runs.select(id)).map(({ text }) => text);
