import { cpSync, readdirSync } from 'node:fs';
import { join } from 'node:path';
import { describe } from 'vitest';
import { jobWith } from '../../server/model/cluster/job';
import { sourceKinds } from '../../server/sources';
import { recordedJobs, standInJobs } from '../stand-ins/recorded-jobs';
import { fixture, scratch } from '../support/readers';
import { sourceContract, unpack } from '../support/source-contract';

/** A copy that is alone in its folder, which the contract moves away. */
function alone(source, name) {
  const path = join(scratch(), 'runs', name);
  cpSync(source, path, { recursive: true, preserveTimestamps: true });
  return path;
}

const ended = (task, exitCode) =>
  jobWith({
    id: '7',
    task,
    name: 'sweep',
    state: 'ended',
    ending: { verdict: 'exited', exitCode, detail: 'It ended.' },
  });

// A source without a sample here fails every test.
const samples = {
  startr() {
    const side = join(unpack('startr/one-way/complete/dirs.tar.gz'), 'scratch');
    const [name] = readdirSync(side);
    const jobs = standInJobs(recordedJobs(fixture('startr/one-way/complete')));
    return { path: alone(join(side, name), name), jobs, done: 22 };
  },
  batchtools: () => ({
    path: alone(join(unpack('batchtools/slurm-complete/registry.tar.gz'), 'registry'), 'registry'),
    jobs: standInJobs(recordedJobs(fixture('batchtools/slurm-complete'))),
    done: 19,
  }),
  apt: () => ({ path: alone(fixture('apt/complete/7305'), '7305'), jobs: standInJobs([]), done: 3 }),
  native: () => ({ path: alone(join(unpack('format-1.tar.gz'), 'folder'), 'folder'), jobs: standInJobs([]), done: 3 }),
  jobs: () => ({ path: 'sweep', jobs: standInJobs([ended(1, 0), ended(2, 3), ended(3, 0)]), done: 2 }),
};

for (const kind of sourceKinds) describe(kind.name, () => sourceContract(kind, samples[kind.name]));
