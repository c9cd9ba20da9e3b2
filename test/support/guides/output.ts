// What may differ between a guide's output and the real one. All else must be the same, word for word.

/** Where an id is first printed. From then on, the guide's id stands for the real one. */
export const newIds = [
  /as run (\w{6})/,
  /\((\w{6})\) on \w+: /,
  /^Submitted batch job (\d+)/m,
  /Submitted 1 job: (\d+)/,
  /\/outputs\/(\w{6})\/chunks$/m,
];

const duration = /[\d.]+ (?:s|min|h)(?: \d+ (?:s|min))?/.source;
const size = /[\d.]+ [kMG]?B/.source;

const measured = [
  // Some of these figures are left out when a job is too short to be measured.
  new RegExp(` · (?:mean ${duration}|peak ${size})`, 'g'),
  /^Used: .*\n/gm,
  // A command says this only if it is quicker than the server's first look at the queue.
  /^The first poll is under way\.\n/gm,
  new RegExp(`(?<=\\.html \\()${size}`, 'g'),
  /(?<=127\.0\.0\.1:)\d+|(?<=#code=)\S+/g,
  /(?<=ssh -L ).*/g,
  /(?<=\(Slurm )[\d.]+/g,
  // Other tests' jobs are on the lab too.
  /[\d,]+ jobs? in the queue, \d+ ended/g,
];

const measuredColumns = ['JOB', 'RAN', 'PEAK'];

/** Tables lose their padding too, which follows their widest cell. */
function withoutMeasuredCells(text) {
  let heads = [];
  const lines = text.split('\n').map((line) => {
    const cells = line.split(/ {2,}/);
    if (cells.includes('STATE')) heads = cells;
    else if (line === '') heads = [];
    return cells.filter((_, i) => !measuredColumns.includes(heads[i])).join('  ');
  });
  return lines.join('\n');
}

const steady = (text) => withoutMeasuredCells(measured.reduce((rest, varying) => rest.replace(varying, ''), text));

const escaped = (text) => text.replace(/[\\^$.*+?()[\]{}|]/g, '\\$&');

/** Gives both in a form in which they are equal if they agree. A line of `...` in the guide stands for further lines. */
export function comparable(shown, real) {
  const [expected, actual] = [steady(shown), steady(real)];
  const parts = expected.split(/^\.\.\.\n/m).map(escaped);
  const agrees = new RegExp(`^${parts.join('(?:.*\\n)*')}$`).test(actual);
  return { expected, actual: agrees ? expected : actual };
}
