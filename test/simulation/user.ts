// The user's requests, each entered in the ledger so that it knows what was asked for and what was acknowledged.
import { collectionView } from '../../server/engine/views/outputs';
import { launched } from '../../server/engine/launched/driver';
import { stateOfCell } from '../../server/model/attempt/states';
import { parseChunkList } from '../../server/model/ranges';

function asking(world, id, request, only, call) {
  const folder = world.folderOf(id);
  const total = world.tracked(id).cells.length;
  const chunks = folder ? parseChunkList(only ?? `1-${total}`, total) : [];
  const records = chunks.map((chunk) => world.ledger.of(folder, chunk));
  const { process } = world;
  let isOpen = true;
  const close = () => {
    if (!isOpen) return;
    isOpen = false;
    for (const record of records) {
      record.open[request]--;
      record.asked[request] = world.time.now;
    }
  };
  for (const record of records) {
    record.open[request] = (record.open[request] ?? 0) + 1;
    if (request === 'resume') record.setAside = null;
  }
  // A server that dies never answers.
  process.onDeath.push(close);
  return call(chunks, records).finally(close);
}

export function act(world, id, action, request = {}) {
  world.log('user:', action, world.tracked(id).run.spec.name, request);
  return asking(world, id, action, request.only, async (chunks, records) => {
    const { process } = world;
    const tracked = world.tracked(id);
    const before = chunks.map((chunk) => stateOfCell(tracked.cellOf(chunk)));
    const result = await world.engine.commands.act(world.engine.runs.select(id), action, request);
    // A hold that comes too late lapses, and its chunk may be tried again.
    const stands = (state, chunk) =>
      action === 'kill'
        ? !['done', 'failed', 'killed'].includes(state)
        : state === 'waiting' && !tracked.live.has(chunk);
    for (const [i, record] of records.entries()) {
      if (
        action !== 'resume' &&
        !process.isDead &&
        !record.open.resume &&
        stands(before[i], chunks[i]) &&
        !world.isBehind(tracked)
      )
        record.setAside = { action, at: world.time.now };
      // Of a kill that is under way and a hold after it, either may name the state. No job follows either way.
      else if (action === 'hold' && record.setAside) record.setAside.action = action;
    }
    return result;
  });
}

export function markDone(world, id, only) {
  world.log('user: done', world.tracked(id).run.spec.name, only);
  return asking(world, id, 'done', only, () => launched(world.tracked(id)).markDone(only));
}

export const collection = (world, id) => collectionView(world.tracked(id), world.engine.outputs);

export const collector = (world, id) => world.engine.outputs.of(world.tracked(id));
