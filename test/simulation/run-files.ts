// The run files of the stories.

const sharing = (groupBy) => ({ groupBy, ...(groupBy > 2 && { atOnce: 2 }) });

function settings({ pick, between }) {
  return {
    outputs: { x: 'x.csv' },
    fetch: pick(['live', 'live', 'later']),
    resources: { memory: '1G', time: '10m' },
    retry: { exit: pick([0, 1]), time: ['20m'], continue: pick([0, 1]), holdAfter: pick([0, 2, 20]) },
    ...pick([{}, {}, { maxRunning: between(1, 3) }]),
    ...pick([{}, {}, sharing(between(2, 3))]),
  };
}

const values = (count) => Array.from({ length: count }, (_, i) => `v${i + 1}`);

const merged = { outputs: { x: 'x.csv', y: { file: 'y.csv', mergeTo: '/project/y.csv' } } };

/** One to one, many to one, one to many, a diamond, and a merge on the cluster. */
const graphs = [
  { a: {}, b: { after: 'a' }, c: { after: 'b', each: ['n'] } },
  { a: {}, b: { after: 'a', each: ['m'], ...merged }, c: { after: 'b', each: [] } },
  { a: { each: [] }, b: { after: 'a', each: ['n'] }, c: { after: 'b' } },
  { a: { each: ['n'] }, b: { after: 'a' }, c: { after: 'a', each: ['m'] }, d: { after: ['b', 'c'], each: ['m'] } },
];

export const flatRun = (dice, name) => ({
  name,
  axes: { n: values(dice.between(2, 7)) },
  ...settings(dice),
  ...dice.pick([{}, {}, {}, merged]),
});

export const runOfSteps = (dice, name) => ({
  name,
  axes: { n: values(dice.between(1, 3)), m: values(2) },
  ...settings(dice),
  steps: dice.pick(graphs),
});

/** Puts a new value anywhere on some axis. */
export function grow({ pick, between }, { axes }) {
  const axis = pick(Object.values(axes));
  if (Object.values(axes).flat().length < 8) axis.splice(between(0, axis.length), 0, `v${axis.length + 1}`);
}

export const count = (n, rest = {}) => ({ axes: { n: { count: n } }, ...rest });
export const withOutput = (n, rest = {}) => count(n, { outputs: { x: 'x.csv' }, ...rest });
