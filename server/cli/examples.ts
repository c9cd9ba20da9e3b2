/** The examples that end each `--help`. */
type Example = readonly [words: string, does: string];

export const firstExamples: Example[] = [
  ['demo', 'try it on this machine'],
  ['connect me@login.example.org', 'see your jobs on a cluster'],
  ['submit job.sbatch', 'run a batch script as it is'],
];

/** By command. */
export const examples: Record<string, Example[]> = {
  serve: [
    ['serve', 'the same as "chunkwatch" alone'],
    ['serve --port 8000 --no-open', 'on a machine with no browser'],
  ],
  demo: [['demo', 'three steps that draw a fractal, in about a minute']],
  url: [['url', 'for a new browser, or one on another machine']],
  stop: [['stop', 'stop it until the next command']],
  connect: [
    ['connect me@login.example.org --name north', 'add a cluster'],
    ['connect north', 'log in to it again'],
  ],
  doctor: [
    ['doctor north', 'check it from its login node'],
    ['doctor north --job', 'check it from inside a job'],
  ],
  notify: [
    ['notify', 'see whether the latest arrived'],
    ['notify --test --cluster north', 'try every channel'],
  ],
  jobs: [['jobs --cluster north', 'the jobs on one cluster']],
  adopt: [
    ["adopt --jobs 'sim_*' --since 7d", 'make a run of your own jobs'],
    ['adopt /scratch/me/registry --cluster north', 'watch a batchtools registry'],
  ],
  submit: [
    ['submit run.yaml --dry-run', 'see what it would do'],
    ['submit run.yaml --only 1-3', 'try three chunks first'],
    ['submit north:sim/job.sbatch -- 1994', 'a script, with its argument'],
    ['submit --lines commands.txt --memory 4G', 'a chunk for each line'],
  ],
  schema: [['schema', 'its answer goes at the top of a run file']],
  status: [
    ['status', 'all runs'],
    ['status sweep --chunks', 'one run, chunk by chunk'],
    ['status sweep --csv --where lr=0.1', 'some chunks, for a spreadsheet'],
  ],
  wait: [['wait sweep --timeout 2h', 'exit with 0 if it is done, 1 if it ends otherwise, and 3 after two hours']],
  logs: [
    ['logs sweep 17 --follow', 'chunk 17, as it runs'],
    ['logs samples/align sample=C01', "a step's chunk, by its value"],
  ],
  metrics: [['metrics sweep --name loss --csv', 'one curve of each chunk, as a table']],
  kill: [
    ['kill sweep', 'all chunks that have not ended'],
    ['kill sweep --where lr=0.1', 'only those with this value'],
  ],
  hold: [['hold sweep --only 50-100', 'keep these back until "release" or "resume"']],
  release: [['release sweep', 'let the held chunks start']],
  resume: [
    ['resume sweep', 'run the failed chunks again'],
    ['resume sweep --cause memory --memory 8G', 'give more memory to those that ran out of it'],
    ['resume sweep --update run.yaml', 'after correcting the file'],
  ],
  skip: [['skip samples --where sample=C07', 'let the later steps go on without one sample']],
  done: [['done sweep --only 17', 'chunk 17 failed, but its outputs are good']],
  throttle: [
    ['throttle sweep 20', 'at most 20 jobs at once'],
    ['throttle sweep off', 'no limit'],
  ],
  collect: [
    ['collect sweep --out results', 'wait, and merge into this folder'],
    ['collect sweep --partial', 'merge, though some chunks failed'],
  ],
  remove: [
    ['remove sweep', 'forget it, and leave its files'],
    ['remove sweep --files', 'delete its files too'],
  ],
  clean: [['clean --older-than 30d', 'list those that were collected a month ago, and ask before deleting']],
  profile: [['profile sweep', 'see where the time went']],
  report: [['report sweep --out sweep.html', 'a page to send to someone']],
};

export function examplesHelp(list: readonly Example[]): string {
  const lines = list.map(([words, does]) => `  # ${does}\n  chunkwatch ${words}`);
  return `\n${list.length > 1 ? 'Examples' : 'Example'}:\n${lines.join('\n')}`;
}
