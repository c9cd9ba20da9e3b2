// The long form: npm run simulate -- [--faults 1000000] [--from SEED]. With --seed, one story is told in full.
import { parseArgs } from 'node:util';
import { playStories, playStory } from './play';

const { values } = parseArgs({
  options: {
    faults: { type: 'string', default: '1000000' },
    from: { type: 'string', default: '1' },
    seed: { type: 'string' },
  },
});

function report(error) {
  console.log(error.message);
  process.exitCode = 1;
}

if (values.seed) {
  const trace = [];
  const error = await playStory(Number(values.seed), trace).then(
    () => null,
    (failure) => failure,
  );
  console.log(trace.join('\n'));
  if (error) report(error);
} else {
  const began = performance.now();
  const { total, counts, stories } = await playStories(Number(values.faults), Number(values.from), report);
  console.table(counts);
  console.log(`${total} faults in ${stories} stories, in ${Math.round((performance.now() - began) / 1000)} s.`);
}
