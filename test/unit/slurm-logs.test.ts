// Each name is one that Slurm 22.05 really wrote to.
import { expect, test } from 'vitest';
import { pathOf } from '../../server/model/cluster/log-paths';
import { logsOf } from '../../server/schedulers/slurm/logs';

const site = { user: 'me', release: 22.05, hosts: new Map() };

test.each([
  [null, null, 'slurm-115.out'],
  [null, 7, 'slurm-115_7.out'],
  ['%j.out', 7, '118.out'],
  ['a%3a.%A.%N', 7, 'a007.115.vm'],
  ['%x.%u.%%.%j', null, 'fit.me.%.115'],
  ['d.%5j.%a', null, 'd.00115.4294967294'],
  ['%J.%n.%t.%s', null, '115.0.0.batch'],
  ['b\\%j', null, 'b%j'],
])('-o %s, of the task %s', (output, task, name) => {
  const job = { id: '115', task, name: 'fit', rawId: '118', node: 'vm.example.org' };
  const [{ path }] = logsOf({ output, error: null, folder: '/w' }, job, site);
  expect(pathOf(path, job)).toBe(`/w/${name}`);
});
