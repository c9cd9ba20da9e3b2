// Runs on both of the lab's schedulers, while things break at random. It stops those schedulers, so it needs the lab to itself.
// SOAK_FAULTS=200 is the long form; SOAK_SEED gives another story.
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as pause } from 'node:timers/promises';
import { expect, test } from 'vitest';
import { seededRandom } from '../../server/model/analysis/forecast';
import { Dashboard } from '../support/dashboard';
import { closing } from '../support/fixtures';
import { Site } from '../support/lab';
import { knownAt, startRelay, startSshd } from '../support/sshd';
import { until } from '../support/until';
import { faultsOf, run } from './faults';

const wanted = Number(process.env.SOAK_FAULTS ?? 16);
const random = seededRandom(Number(process.env.SOAK_SEED ?? 20_261_225));
const pick = (choices) => choices[Math.floor(random() * choices.length)];
const faultsInRound = 40;
const numbers = Array.from({ length: 300 }, (_, i) => i + 1);

/** Its home is on a small disk of its own, and it logs in through a relay, to an sshd that has its own view of the files. */
async function setUp() {
  const sites = { slurm: closing(new Site('slurm')), sge: closing(new Site('sge')) };
  const sshd = closing(await startSshd({ within: ['unshare', '-m'] }));
  const relay = closing(await startRelay(sshd.port));
  const app = new Dashboard();
  await run('mount', '-t', 'tmpfs', '-o', 'size=64m', 'tmpfs', app.home);
  closing({ close: () => app.cli('stop').then(() => run('umount', '-l', app.home).then(() => app.close())) });
  const way = { port: relay.port, knownHosts: app.write('known_hosts', knownAt(relay.port)) };
  const settings = { ...way, maxQueued: 12, fileLatency: '15s' };
  app.configure({ slurm: sites.slurm.cluster(settings), sge: sites.sge.cluster(settings) });
  return { app, relay, sshd, sites };
}

/** Every kind in turn, in a new order each time round. They overlap. */
async function breakThings(faults, count) {
  const underWay = new Map();
  for (let deck = []; count-- > 0; await pause(300 + 2500 * random())) {
    if (deck.length === 0) deck = Object.keys(faults);
    const [name] = deck.splice(Math.floor(random() * deck.length), 1);
    const [{ occupies, begin }, lastsMs] = [faults[name], 500 + 6000 * random()];
    await underWay.get(occupies);
    if (process.env.SOAK_FAULTS) console.log(new Date().toISOString(), name, Math.round(lastsMs));
    const end = await begin();
    underWay.set(occupies, pause(lastsMs).then(end));
  }
  await Promise.all(underWay.values());
}

async function round(world, count) {
  const { app, sites } = world;
  const runs = [];
  for (const [cluster, site] of Object.entries(sites)) {
    const id = await app.submit({
      ...{ name: 'soak', cluster, axes: { n: { count: numbers.length } }, outputs: { t: 't.csv' } },
      // The short form has no time for a job for each chunk.
      ...{ groupBy: count < faultsInRound ? 5 : pick([1, 3]), resources: { memory: '200M' } },
      command: `sleep 1; printf 'square\\n%s\\n' $((CHUNK_N * CHUNK_N)) >"$CHUNK_OUT/t.csv"; echo $CHUNK_N >>successes`,
    });
    await app.api(`/runs/${id}/collect`, {});
    runs.push({ ...(await app.api(`/runs/${id}`)), site });
  }

  await breakThings(faultsOf({ ...world, pick, folders: () => runs.map(({ folder }) => folder) }), count);

  for (const { id, folder, site } of runs) {
    const isOver = ({ state, counts, collection }) =>
      state !== 'running' && (counts.done < numbers.length || collection.fetched === numbers.length);
    await until(() => app.api(`/runs/${id}`), isOver, 600_000);
    expect((await app.run(id)).chunks.filter(({ state }) => state !== 'done')).toEqual([]);
    await until(() => site.liveJobs(id).length === 0);
    const successes = site.lines({ folder }, 'successes').map(Number);
    expect(successes.sort((a, b) => a - b)).toEqual(numbers);
    const [{ path }] = (await app.json('collect', id)).results;
    expect(readFileSync(path, 'utf8')).toBe(`n,square\n${numbers.map((n) => `${n},${n * n}\n`).join('')}`);
  }
}

test(`after ${wanted} faults, each chunk has succeeded once, no job is left, and the result is right`, async () => {
  const world = await setUp();
  try {
    for (let left = wanted; left > 0; left -= faultsInRound) await round(world, Math.min(left, faultsInRound));
  } catch (error) {
    console.error(readFileSync(join(world.app.home, 'server.log'), 'utf8').slice(-8000));
    throw error;
  }
});
