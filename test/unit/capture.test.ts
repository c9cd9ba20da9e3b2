import { expect, test } from 'vitest';
import { Capture } from '../../server/engine/jobs/capture';
import { ended, jobWith } from '../../server/model/cluster/job';
import { Store } from '../../server/store/store';
import { systemClock } from '../../server/system/clock';
import { Database } from '../../server/system/sqlite';

test('a job that goes into error after its inspection is asked about once more, though accounting has a record of it', async () => {
  const { origins } = new Store(new Database(':memory:'), systemClock).jobsOf('site');
  const asked = [];
  const capture = new Capture(origins, null, ({ state }) => asked.push(state));
  const scheduler = { inspection: { limit: 10, of: () => Promise.resolve(new Map()) } };
  const queued = jobWith({ id: '7', task: null, name: 'fit', state: 'queued' });
  await capture.note(scheduler, [queued]);
  await capture.afterPoll(scheduler, [queued], true);

  const stuck = { ...queued, state: 'error' };
  capture.wantReason(stuck);
  await capture.note(scheduler, [{ ...queued, state: 'ended', ending: ended('start', 'It could not start.') }]);
  for (let polls = 0; polls < 2; polls++) await capture.afterPoll(scheduler, [stuck], true);
  expect(asked).toEqual(['queued', 'error']);
});
