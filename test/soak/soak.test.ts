// Runs on both of the lab's schedulers, while things break at random. It stops those schedulers, so it needs the lab to itself.
// SOAK_FAULTS=1000 is the long form; SOAK_SEED gives another story.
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
import { faultsOf, killed, run } from './faults';

const wanted = Number(process.env.SOAK_FAULTS ?? 16);
const random = seededRandom(Number(process.env.SOAK_SEED ?? 20_261_225));
const pick = (choices) => choices[Math.floor(random() * choices.length)];
const faultsInRound = 100;

/** Its home is on a small disk of its own, and it logs in through a link that can be cut, to an sshd that has its own view of the files. */
async function setUp() {
  const sites = { slurm: closing(new Site('slurm')), sge: closing(new Site('sge')) };
  const sshd = closing(await startSshd({ within: ['unshare', '-m'] }));
  const link = closing(await startRelay(sshd.port));
  const app = new Dashboard();
  await run('mount', '-t', 'tmpfs', '-o', 'size=64m', 'tmpfs', app.home);
  closing({ close: () => app.cli('stop').then(() => run('umount', '-l', app.home).then(() => app.close())) });
  const way = { port: link.port, knownHosts: app.write('known_hosts', knownAt(link.port)) };
  const settings = {
    ...way,
    maxQueued: 15,
    fileLatency: '15s',
    relay: { every: '10s', resources: { memory: '200M' } },
  };
  app.configure({ slurm: sites.slurm.cluster(settings), sge: sites.sge.cluster(settings) });
  return { app, link, sshd, sites };
}

/** Every kind in turn, in a new order each time round. They overlap. */
async function breakThings(faults, count) {
  const underWay = new Map();
  for (let deck = []; count-- > 0; await pause(300 + 2500 * random())) {
    if (deck.length === 0) deck = Object.keys(faults);
    const [name] = deck.splice(Math.floor(random() * deck.length), 1);
    const { occupies, begin, lastsLonger = 1 } = faults[name];
    const lastsMs = lastsLonger * (500 + 6000 * random());
    await underWay.get(occupies);
    if (process.env.SOAK_FAULTS) console.log(new Date().toISOString(), name, Math.round(lastsMs));
    const end = await begin();
    underWay.set(occupies, pause(lastsMs).then(end));
  }
  await Promise.all(underWay.values());
}

/** Each chunk holds a lock while it runs, and notes its success. Some run out of memory first. */
const work = (step, command) => `mkdir "running.${step}.$CHUNK_N" || echo ${step} $CHUNK_N >>twice
trap 'rmdir "running.${step}.$CHUNK_N"' EXIT
${command}
echo $CHUNK_N >>successes.${step}`;

const stepsOf = (isLong) => ({
  square: {
    // The short form has no time for a job for each chunk.
    groupBy: isLong ? pick([1, 3]) : 6,
    outputs: { s: 's.txt' },
    command: work(
      'square',
      `sleep 1; ((CHUNK_N % 40 != 7 || CHUNK_ATTEMPT > 1)) || { echo 'Out of memory!'; exit 1; }
       echo $((CHUNK_N * CHUNK_N)) >"$CHUNK_OUT/s.txt"`,
    ),
  },
  table: {
    ...{ after: 'square', groupBy: isLong ? 5 : 60, outputs: { t: 't.csv' } },
    command: work('table', `printf 'square\\n%s\\n' $(cat "$(inputs square s)") >"$CHUNK_OUT/t.csv"`),
  },
});

/** Gives how many arrays the relays submitted. */
async function round(world, count) {
  const { app, sites } = world;
  const numbers = Array.from({ length: count < faultsInRound ? 180 : 400 }, (_, i) => i + 1);
  const runs = [];
  for (const [cluster, site] of Object.entries(sites)) {
    const id = await app.submit({
      ...{ name: 'soak', cluster, axes: { n: { count: numbers.length } }, resources: { memory: '200M' } },
      ...{ retry: { learn: false }, steps: stepsOf(count === faultsInRound) },
    });
    await app.api(`/runs/${id}%2Ftable/collect`, {});
    runs.push({ ...(await app.api(`/runs/${id}`)), site });
  }

  await breakThings(faultsOf({ ...world, pick, folders: () => runs.map(({ folder }) => folder) }), count);

  let relayed = 0;
  for (const { id, folder, site, steps } of runs) {
    const isOver = ({ state, counts, total, collection }) =>
      state !== 'running' && (counts.done < total || collection.fetched >= numbers.length);
    await until(() => app.api(`/runs/${id}`), isOver, 600_000);
    for (const step of steps) {
      expect((await app.run(step.id)).chunks.filter(({ state }) => state !== 'done')).toEqual([]);
      const successes = site.lines({ folder }, `successes.${step.step.name}`).map(Number);
      expect(successes.sort((a, b) => a - b)).toEqual(numbers);
    }
    expect(site.lines({ folder }, 'twice')).toEqual([]);
    await until(() => [id, ...steps.map((step) => step.id)].every((one) => site.liveJobs(one).length === 0));
    const [{ path }] = (await app.json('collect', `${id}/table`)).results;
    expect(readFileSync(path, 'utf8')).toBe(`n,square\n${numbers.map((n) => `${n},${n * n}\n`).join('')}`);
    relayed += (await app.api(`/runs/${id}/events`)).filter(({ type }) => type === 'relayed').length;
  }
  return relayed;
}

test(`after ${wanted} faults, each chunk has succeeded once, no job is left, and the result is right`, async () => {
  const world = await setUp();
  try {
    for (let left = wanted; left > 0; left -= faultsInRound) {
      const relayed = await round(world, Math.min(left, faultsInRound));
      if (process.env.SOAK_FAULTS) console.log(`Relays submitted ${relayed} arrays. Killed so far: ${killed.relays}.`);
    }
  } catch (error) {
    console.error(readFileSync(join(world.app.home, 'server.log'), 'utf8').slice(-8000));
    throw error;
  }
});
