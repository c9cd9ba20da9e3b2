// What a job does on its node: it claims each of its chunks as a place is free, runs it, and reports, as wrapper.sh does.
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
  const running = new Set();
  const cancelStart = time.after(world.dice.between(1, 500), fill);

  const notice = (ending) => {
    if (world.site.writesNotices) folder.notices.set(`${array}/${task.number}`, JSON.stringify(ending));
    return ending;
  };
  // A purge takes the folders that it would write into.
  const canWrite = () => staged && folder.arrays.get(array) === staged;
  const report = ({ attempt }, ...lines) => canWrite() && folder.append(attempt, lines);

  function fill() {
    while (canWrite() && turns.length > 0 && running.size < (staged.array.resources.atOnce ?? 1)) begin(turns.shift());
    if (running.size === 0) finish(exited(canWrite() ? worst : 1));
  }

  function begin(turn) {
    const attempt = { chunk: turn.chunk, array };
    if (!folder.claim(attempt, id)) return;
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
    const current = { attempt, execution, log: { text: '', aliveAt: () => execution.endedAt ?? time.now } };
    folder.logs.set(`${turn.chunk}.${array}`, current.log);
    report(current, `start ${stamp()} node1`, `phase ${stamp()} run`);
    current.cancelTimer = time.after(ms, () => end(current, how));
    running.add(current);
    folder.stoppers.set(`${turn.chunk}.${array}`, () => running.has(current) && end(current, 'stopped'));
  }

  function stop(current, how) {
    current.cancelTimer();
    running.delete(current);
    ledger.end(current.execution, canWrite() ? how : 'purged');
  }

  function stopAll(how) {
    for (const current of running) {
      stop(current, how);
      // Slurm warns the job first, and Grid Engine kills it outright.
      if (world.site.writesNotices && (how === 'time' || how === 'cancelled'))
        report(current, 'signal TERM', `end ${stamp()} 143`);
    }
  }

  function end(current, how) {
    if (['requeue', 'vanish', 'time', 'node'].includes(how)) {
      stopAll(how);
      return finish(how === 'requeue' ? how : how === 'vanish' ? null : notice(ended(how)));
    }
    stop(current, how === 'stopped' ? 'cancelled' : how);
    const { attempt, execution, log } = current;
    if (how === 'success' && canWrite()) {
      const output = { checksum: execution.serial, visibleAt: time.now + world.faults.lateness() };
      folder.outputs.set(`${attempt.chunk}.${array}`, output);
      const declared = folder.stored.spec.outputs
        .filter(({ keep }) => !keep)
        .map(({ name }) => `output 8 ${execution.serial} ${name}`);
      report(current, ...declared, `end ${stamp()} 0`, 'succeeded');
    } else if (how === 'stopped') {
      worst = 1;
      report(current, 'stopped 1', 'outlived', `end ${stamp()} 143`);
    } else {
      log.text = how === 'memory' ? 'Out of memory!\n' : `Error: no column ${attempt.chunk}\n`;
      worst = 1;
      report(current, `end ${stamp()} 1`);
    }
    fill();
  }

  return () => {
    cancelStart();
    stopAll('cancelled');
    return notice(ended('cancelled'));
  };
}
