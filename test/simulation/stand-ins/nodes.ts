// What a job does on its node: it claims each of its chunks in turn, runs it, and reports, as wrapper.sh does.
import { second } from './time';

const exited = (exitCode) => ({ verdict: 'exited', exitCode, detail: `It exited with ${exitCode}.` });
const ended = (verdict) => ({ verdict, exitCode: null, detail: `The scheduler says: ${verdict}.` });

/** A job that chunkwatch did not submit. Gives the function that cancels it. */
export function runOwnJob(world, task, finish) {
  const { how, ms } = world.fateOf({ task });
  const cancel = world.time.after(ms, () => finish(exited(how === 'success' ? 0 : 3)));
  return () => {
    cancel();
    return ended('cancelled');
  };
}

/** `finish` is given the job's ending, or `requeue`. Gives the function that cancels it. */
export function runWrapper(world, task, finish) {
  const { time, ledger } = world;
  const { folder, number: array, id } = task.submission;
  const staged = folder.arrays.get(array);
  const turns = staged?.attempts.filter((attempt) => attempt.task === task.number) ?? [];
  const stamp = () => time.now / second;
  let worst = 0;
  let current = null;
  let cancelTimer = time.after(world.dice.between(1, 500), next);

  const notice = (ending) => {
    if (world.site.writesNotices) folder.notices.set(`${array}/${task.number}`, JSON.stringify(ending));
    return ending;
  };
  // A purge takes the folders that it would write into.
  const canWrite = () => staged && folder.arrays.get(array) === staged;
  const report = (...lines) => canWrite() && folder.append(current.attempt, lines);

  function next() {
    current = null;
    if (!canWrite()) return finish(exited(1));
    const turn = turns.shift();
    if (!turn) return finish(exited(worst));
    const attempt = { chunk: turn.chunk, array };
    if (!folder.claim(attempt, id)) return next();
    const { resources, version } = staged.array;
    const { how, ms } = world.fateOf({
      chunk: turn.chunk,
      number: turn.number,
      resources,
      version,
      step: folder.published.spec.step?.name,
    });
    const { stagedAt, knownAt = stagedAt } = staged;
    const execution = ledger.begin({ ...attempt, folder, task, number: turn.number, stagedAt, knownAt });
    current = { attempt, execution, log: { text: '', aliveAt: () => execution.endedAt ?? time.now } };
    folder.logs.set(`${turn.chunk}.${array}`, current.log);
    report(`start ${stamp()} node1`, `phase ${stamp()} run`);
    cancelTimer = time.after(ms, () => end(how));
  }

  function stop(how) {
    ledger.end(current.execution, canWrite() ? how : 'purged');
    // Slurm warns the job first, and Grid Engine kills it outright.
    if (world.site.writesNotices && (how === 'time' || how === 'cancelled'))
      report('signal TERM', `end ${stamp()} 143`);
  }

  function end(how) {
    stop(how);
    const { attempt, execution, log } = current;
    if (how === 'requeue' || how === 'vanish') return finish(how === 'requeue' ? how : null);
    if (how === 'time' || how === 'node') return finish(notice(ended(how)));
    if (how === 'success' && canWrite()) {
      const output = { checksum: execution.serial, visibleAt: time.now + world.faults.lateness() };
      folder.outputs.set(`${attempt.chunk}.${array}`, output);
      const declared = folder.stored.spec.outputs
        .filter(({ keep }) => !keep)
        .map(({ name }) => `output 8 ${execution.serial} ${name}`);
      report(...declared, `end ${stamp()} 0`, 'succeeded');
    } else {
      log.text = how === 'memory' ? 'Out of memory!\n' : `Error: no column ${attempt.chunk}\n`;
      worst = 1;
      report(`end ${stamp()} 1`);
    }
    next();
  }

  return () => {
    cancelTimer();
    if (current) stop('cancelled');
    return notice(ended('cancelled'));
  };
}
