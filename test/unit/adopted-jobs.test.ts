// Which chunk each job that was submitted by hand is a try of, and the axes that their names give.
import { describe, expect, test } from 'vitest';
import { jobWith } from '../../server/model/cluster/job';
import { outcomeOfJob } from '../../server/model/cluster/known-job';
import { coordinatesOf } from '../../server/model/run/axes';
import { axesAsNamed, cellsOnGrid, hole, spreadOf } from '../../server/model/run/sparse';
import { chooseChunks } from '../../server/model/run/where';
import { handSubmitted } from '../../server/sources/jobs';
import { Store } from '../../server/store/store';
import { Database } from '../../server/system/sqlite';

const start = 1_800_000_000_000;

/** The real store of jobs, with a run of them. Times are in seconds. */
class Queue {
  store = new Store(new Database(':memory:'), { now: () => start }).jobsOf('north');
  lastId = 100;
  run;
  context = {
    jobs: { matching: (...query) => this.store.matching(...query), wordsOf: async (job) => job.words ?? {} },
  };

  /** Without `exit`, it still runs. */
  submit(name, at, exit?, { tasks = [null], ...more } = {}) {
    const id = String(++this.lastId);
    for (const task of tasks) {
      const exitCode = typeof exit === 'function' ? exit(task) : exit;
      const submittedAt = start + 1000 * at;
      const ending = { verdict: 'exited', exitCode, detail: '' };
      const end = exitCode !== undefined && { state: 'ended', ending, endedAt: submittedAt + 10_000 };
      const job = jobWith({ id, task, name, state: 'running', submittedAt, ...end });
      this.store.save([{ ...job, absences: 0, ...more }]);
    }
    return id;
  }

  change(id, news) {
    this.store.save(this.store.withId(id).map((job) => ({ ...job, ...news })));
  }

  async adopt(path, since = start) {
    this.run = await handSubmitted.adopt({ path, since }, this.context);
    return this.look();
  }

  /** For each chunk, its values and then the state of each try. */
  async look() {
    const origin = handSubmitted.originSchema.parse(JSON.parse(JSON.stringify(this.run.origin)));
    const { chunks, grown } = await handSubmitted.observe({ origin }, this.context);
    this.run = { origin: grown?.origin ?? origin, spec: { axes: grown?.axes ?? this.run.spec.axes } };
    return chunks.map((chunk, i) => {
      const tries = [...(chunk.earlier ?? []), chunk].map(({ job }) => (job ? outcomeOfJob(job).state : 'forgotten'));
      return `${Object.values(coordinatesOf(this.run.spec.axes, i + 1)).join(' ')}: ${tries.join(' ')}`;
    });
  }

  get shape() {
    return axesAsNamed(this.run.spec.axes).map(({ name, values }) => `${name} ${values.join()}`);
  }
}

const failing = (bad) => (task) => Number(task === bad);

describe('the parts of names', () => {
  test('are axes, with numbers in their order, and a hole is no chunk', async () => {
    const queue = new Queue();
    for (const name of ['fit_b_10', 'fit_a_10', 'fit_a_9', 'fit_a_0.5', 'other']) queue.submit(name, 0, 0);
    expect(await queue.adopt('fit_{model}_{rate}')).toEqual(['a 0.5: done', 'a 9: done', 'a 10: done', 'b 10: done']);
    expect(queue.shape).toEqual(['model a,b', 'rate 0.5,9,10']);
    const { axes } = queue.run.spec;
    expect([...cellsOnGrid({ axes, cells: Uint8Array.of(1, 2, 3, 4) })]).toEqual([1, 2, 3, hole, hole, 4]);
    expect(chooseChunks(axes, { where: ['rate=10'] })).toEqual([3, 4]);
    expect(() => chooseChunks(axes, { where: ['model=b', 'rate=9'] })).toThrow('No chunk has model=b and rate=9');
  });

  test('take in later jobs, which renumber no chunk', async () => {
    const queue = new Queue();
    queue.submit('reg_south_2000', 0, 1);
    await queue.adopt('reg_{region}_{year}');
    queue.submit('reg_north_1999', 60);
    expect(await queue.look()).toEqual(['south 2000: failed', 'north 1999: running']);
    expect(queue.shape).toEqual(['region north,south', 'year 1999,2000']);
    expect([1, 2].map(spreadOf(queue.run.spec.axes).placeOf)).toEqual([4, 1]);
  });

  test('are followed by the tasks of arrays', async () => {
    const queue = new Queue();
    queue.submit('reg_north', 0, failing(10), { tasks: [10, 9] });
    queue.submit('reg_east', 0, 0, { tasks: [9] });
    queue.submit('reg_north', 60, 0, { tasks: [10] });
    expect(await queue.adopt('reg_{task}')).toEqual(['east 9: done', 'north 9: done', 'north 10: failed done']);
    expect(queue.shape).toEqual(['task east,north', 'task_ 9,10']);
  });

  test('leave it to a count to tell apart the jobs that have the same', async () => {
    const queue = new Queue();
    for (const name of ['map.7', 'sort.1', 'map.3']) queue.submit(`snakejob.${name}.sh`, 0, Number(name === 'map.3'));
    expect(await queue.adopt('snakejob.{rule}.*.sh')).toEqual(['map 1: done', 'map 2: failed', 'sort 1: done']);
  });

  test('give one line where a grid would be mostly holes', async () => {
    const queue = new Queue();
    for (let i = 0; i < 30; i++) queue.submit(`x_${i}_${i}`, 0, 0);
    await queue.adopt('x_{a}_{b}');
    expect(spreadOf(queue.run.spec.axes).axes).toMatchObject([{ name: 'job' }]);
    expect(chooseChunks(queue.run.spec.axes, { where: ['b=12'] })).toEqual([13]);
  });

  test("are not sought in a real job's braces, and a bad pattern is explained", async () => {
    const queue = new Queue();
    queue.submit('fit_{x}', 0, 0);
    expect(await queue.adopt('fit_{x}')).toEqual(['fit_{x}: done']);
    await expect(queue.adopt('fit_{a}{b}')).rejects.toThrow('Nothing tells {a} from');
    await expect(queue.adopt('sim_{a}')).rejects.toThrow('No job of yours is named');
  });
});

describe('a further job of one name', () => {
  test('is the next try once the last has ended, in a family also with other arguments', async () => {
    const queue = new Queue();
    queue.submit('sim_1', 0, 1, { words: { args: [] } });
    queue.submit('sim_2', 0, 0);
    await queue.adopt('sim_*');
    queue.submit('sim_1', 60, 1, { words: { args: ['--slowly'] } });
    queue.submit('sim_1', 120);
    expect(await queue.look()).toEqual(['sim_1: failed failed running', 'sim_2: done']);
  });

  test.each([
    ['it ran beside the first', 'fit', 5, {}],
    ['submitit named it', 'submitit', 60, {}],
    ['the scheduler named it', 'wrap', 60, {}],
    ['Snakemake named it', '0b1e4c52-7a3f-4d18-9c60-52e1f7a9b3d4', 60, {}],
    ['it has other arguments', 'job.sh', 60, { args: ['1995'] }],
    ['it has another folder', 'job.sh', 60, { folder: '/b' }],
    ['it has other variables', 'job.sh', 60, { options: ['--export=ALL,YEAR=1995'] }],
  ])('hides no failure if %s', async (_, name, at, other) => {
    const words = { folder: '/a', args: ['1994'], options: ['--export=ALL,YEAR=1994'] };
    const plain = new Queue();
    plain.submit(name, 0, 1, { words });
    plain.submit(name, at, 0, { words: { ...words, ...other } });
    expect(await plain.adopt(name)).toEqual(['101: failed', '102: done']);

    const arrays = new Queue();
    const id = arrays.submit(name, 0, failing(2), { tasks: [1, 2], words });
    arrays.submit(name, at, 0, { tasks: [1, 2], words: { ...words, ...other } });
    expect(await arrays.adopt(id)).toEqual(['1: done', '2: failed']);
    expect(await arrays.adopt(name)).toEqual(['1 1: done', '1 2: done', '2 1: failed', '2 2: done']);
  });

  test('mends only the failed tasks of an array that was adopted by id, whatever it asks for', async () => {
    const queue = new Queue();
    const id = queue.submit('fit', 0, failing(2), { tasks: [1, 2], words: { options: ['-l', 'h_vmem=1G'] } });
    await queue.adopt(id);
    queue.submit('fit', 60, 0, { tasks: [1, 2, 3], words: { options: ['-l', 'h_vmem=2G'] } });
    expect(await queue.look()).toEqual(['1: done', '2: failed done']);
  });

  test('waits until accounting has told when the last ended', async () => {
    const queue = new Queue();
    const id = queue.submit('sim_1', 0);
    await queue.adopt('sim_{n}');
    queue.change(id, { absences: 1 });
    queue.submit('sim_1', 60);
    expect(await queue.look()).toEqual(['1: finishing']);
    queue.change(id, { state: 'ended', ending: { verdict: 'exited', exitCode: 1 }, endedAt: start + 50_000 });
    expect(await queue.look()).toEqual(['1: failed running']);
  });

  test('is a try of the very chunk that chunkwatch submitted it for, whatever its name', async () => {
    const queue = new Queue();
    const ids = [1, 1].map((exit) => queue.submit('submitit', 0, exit));
    await queue.adopt('submitit');
    const second = queue.submit('submitit', 60, 1, { earlierIds: [ids[1]] });
    queue.submit('submitit', 120, 0, { earlierIds: [ids[1], second] });
    const expected = ['101: failed', '102: failed failed done'];
    expect(await queue.look()).toEqual(expected);
    expect(await queue.adopt('submitit')).toEqual(expected);
    expect(await queue.adopt(ids[0])).toEqual(['submitit: failed']);
    expect(await queue.adopt(ids[1])).toEqual(['submitit: failed failed done']);
  });
});

test('a job that waited since before the run began, and is then deleted, stays in it', async () => {
  const queue = new Queue();
  const id = queue.submit('sim_1', -600, undefined, { state: 'held' });
  await queue.adopt('sim_*');
  queue.change(id, { absences: 3 });
  expect(await queue.look()).toEqual(['sim_1: killed']);
});

test('a run that was stored with only the labels of its chunks keeps their numbers', async () => {
  const queue = new Queue();
  queue.submit('sim_b', 0, 1);
  queue.submit('sim_b', 60, 0);
  queue.submit('sim_a', 0, 1);
  const twin = queue.submit('sim_a', 0, 0);
  queue.submit('sim_c', 0, 1, { tasks: [4] });
  const keys = ['sim_b', 'sim_gone', 'sim_a', `sim_a (${twin})`, 'sim_c[4]'];
  queue.run = {
    origin: { pattern: 'sim_*', since: start, keys },
    spec: { axes: [{ kind: 'values', name: 'job', values: keys }] },
  };
  const expected = [
    'sim_b: failed done',
    'sim_gone: forgotten',
    'sim_a: failed',
    'sim_a (104): done',
    'sim_c[4]: failed',
  ];
  expect(await queue.look()).toEqual(expected);
  queue.submit('sim_0', 90);
  expect(await queue.look()).toEqual([...expected, 'sim_0: running']);
});
