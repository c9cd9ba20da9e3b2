// A stand-in for LSF's commands, in the formats of test/fixtures/captures/lsf and of IBM's manual.
import { existsSync, readFileSync } from 'node:fs';
import { homedir } from 'node:os';
import { resolve } from 'node:path';
import { setTimeout } from 'node:timers/promises';
import { isPending } from '../../server/model/cluster/job';
import { quote } from '../../server/model/text';
import { directivesOf, indexesIn, isFolder, longTime, Refusal, splitOptions } from './cluster';

const banners = {
  'lsf-10': 'IBM Spectrum LSF Standard 10.1.0.13, Apr 15 2022',
  'lsf-9': 'IBM Platform LSF Standard 9.1.3.0, Jul 04 2014',
  volclava: 'volclava project 2.2, Dec 25 2026',
};
const terms = {
  memory: 'TERM_MEMLIMIT: job killed after reaching LSF memory usage limit',
  time: 'TERM_RUNLIMIT: job killed after reaching LSF run time limit',
  cancelled: 'TERM_OWNER: job killed by owner',
};
const liveStates = { queued: 'PEND', held: 'PSUSP', running: 'RUN', suspended: 'USUSP' };

const exitCode = ({ ending }) => ending.exitCode ?? { time: 140, signal: 139 }[ending.verdict] ?? 130;
const stat = (job) => liveStates[job.state] ?? (exitCode(job) === 0 ? 'DONE' : 'EXIT');
const nameOf = (job) => (job.isArray ? `${job.jobName}[${job.index}]` : job.jobName);
const idOf = (job) => (job.isArray ? `${job.id}[${job.index}]` : job.id);

function pendingReason({ waits, isEarly }) {
  if (isEarly) return 'The job has a specified start time';
  return waits ? 'Job dependency condition not satisfied' : 'The job array has reached its running element limit';
}

function wideTime(time) {
  const date = new Date(time);
  const two = (number) => String(number).padStart(2, '0');
  return time ? `${two(date.getMonth() + 1)}/${two(date.getDate())}-${date.toTimeString().slice(0, 8)}` : '-';
}

function fields(job) {
  const minute = (time) => (time ? longTime(time).slice(4, 16) : '');
  const failed = stat(job) === 'EXIT';
  return {
    ...{
      jobid: job.id,
      jobindex: job.isArray ? `${job.index}` : '0',
      stat: stat(job),
      queue: 'normal',
      job_name: nameOf(job),
    },
    exit_code: failed && job.startedAt ? `${exitCode(job)}` : '',
    exit_reason: (failed && terms[job.ending.verdict]) || '',
    exec_host: job.startedAt ? 'node01' : '',
    ...{
      submit_time: minute(job.submittedAt),
      start_time: minute(job.startedAt),
      finish_time: job.endedAt ? `${minute(job.endedAt)} L` : '',
    },
    max_mem: job.peakBytes ? `${Math.ceil(job.peakBytes / 2 ** 20)} Mbytes` : '',
    memlimit: job.memoryBytes ? `${job.memoryBytes / 2 ** 20} M` : '',
    run_time: `${Math.round(((job.endedAt ?? Date.now()) - (job.startedAt ?? job.endedAt ?? Date.now())) / 1000)} second(s)`,
    cpu_used: '',
    pend_reason: job.state === 'queued' ? `${pendingReason(job)};` : '',
    dependency: job.options['-w'] ?? '',
  };
}

/** IBM's LSF fills in a path's patterns, and volclava's bhist takes them for printf's. */
function shownPath(path, job, { isIbm, isHistory }) {
  if (isIbm) return path?.replaceAll('%J', job.id).replaceAll('%I', job.index ?? 0);
  return isHistory ? path?.replace(/%I\.?./g, '4711') : path;
}

function submission(job, form) {
  const { options, cwd, needs } = job;
  const told = {
    [form.isHistory ? 'to Queue' : 'Queue']: 'normal',
    CWD: `${cwd}/`.startsWith(`${homedir()}/`) ? cwd.replace(homedir(), '$HOME') : cwd,
    'Specified CWD': options['-cwd'] && job.start,
    'Output File': shownPath(options['-o'], job, form),
    'Output File (overwrite)': shownPath(options['-oo'], job, form),
    'Error File': shownPath(options['-e'], job, form),
    'Error File (overwrite)': shownPath(options['-eo'], job, form),
    'Requested Resources': needs,
    'Dependency Condition': options['-w'],
  };
  const parts = Object.entries(told).flatMap(([label, value]) => (value ? `${label} <${value}>` : []));
  return `Submitted from host <node01>, ${parts.join(', ')};`;
}

function longForm(job, form) {
  const { isIbm } = form;
  const folded = (line) => (form.isHistory ? line.replace(/(^.{79}|.{58})(?=.)/g, `$1\n${' '.repeat(21)}`) : line);
  const event = (time, text) => folded(`${longTime(time).slice(0, 19)}: ${text}`);
  const { ending, startedAt, endedAt } = job;
  const exit = () =>
    startedAt ? `Exited with exit code ${exitCode(job)}. The CPU time used is 0.0 seconds;` : 'Exited;';
  return [
    `\nJob <${idOf(job)}>, Job Name <${nameOf(job)}>, User <me>, Project <default>, Command <${job.command.slice(0, 255)}>`,
    event(job.submittedAt, submission(job, form)),
    job.timeSeconds && `\n RUNLIMIT\n ${job.timeSeconds / 60}.0 min`,
    job.memoryBytes && `\n MEMLIMIT\n  ${job.memoryBytes / 1024} K`,
    job.state === 'queued' && ` PENDING REASONS:\n ${pendingReason(job)}: 1 host;\n`,
    startedAt && `${event(startedAt, 'Dispatched to <node01>;')}\n${event(startedAt, 'Starting (Pid 2062);')}`,
    ending?.verdict === 'cancelled' && event(endedAt, 'Signal <KILL> requested by user or administrator <me>;'),
    ending && event(endedAt, stat(job) === 'DONE' ? 'Done successfully. The CPU time used is 0.0 seconds;' : exit()),
    isIbm && terms[ending?.verdict] && event(endedAt, `Completed <exit>; ${terms[ending.verdict]};`),
  ]
    .filter(Boolean)
    .join('\n');
}

/** At MAX_PEND_JOBS, bsub tries again each minute, for ever unless LSB_NTRIES says how often. */
async function waitForRoom(cluster, size) {
  const file = `${process.env.LSF_ENVDIR}/lsb.params`;
  if (!existsSync(file)) return;
  const limit = Number(/MAX_PEND_JOBS=(\d+)/.exec(readFileSync(file, 'utf8'))[1]);
  const words = 'User <me>: Pending job threshold reached.';
  for (let tries = 1; (await cluster.jobs()).filter(({ state }) => isPending(state)).length + size > limit; tries++) {
    if (tries >= Number(process.env.LSB_NTRIES)) throw new Refusal(255, `${words} Job not submitted.`);
    console.error(`${words} Retrying in 60 seconds...`);
    await setTimeout(60_000);
  }
}

/** A test makes bjobs forget the ended jobs, as it does after CLEAN_PERIOD, with a file `cleaned`. */
const isRemembered = ({ ending }) => !ending || !existsSync(`${process.env.LSF_ENVDIR}/cleaned`);

const switches = ['-B', '-H', '-K', '-N', '-r', '-rn', '-ti', '-x'];

/** The redirection for `-o` or `-e`, if either it or its overwriting form was given. */
function redirection(options, letter, start, { isArray, isIbm }) {
  const overwritten = options[`-${letter}o`];
  const typed = overwritten ?? options[`-${letter}`];
  if (!typed) return null;
  const name = isArray ? (isIbm ? '%J.%I' : '%R') : '%J';
  const file = isFolder(resolve(start, typed)) ? `${typed}/${name}.${letter === 'o' ? 'out' : 'err'}` : typed;
  const open = { '%J': '"$id"', '%I': '"$index"', '%R': '$(((index << 32) + id))' };
  const word = file.split(/(%[JIR])/).map((part) => open[part] ?? quote(part));
  return (overwritten ? '>' : '>>') + word.join('');
}

/** `name[2,5-9:2]%3` */
function arrayIn(name) {
  const [, jobName, list, throttle] = /^(.*?)(?:\[([\d,:-]+)\](?:%(\d+))?)?$/s.exec(name);
  const indexes = list ? indexesIn(list) : null;
  if (indexes?.some((index) => index > 1000)) throw new Refusal(255, 'Job array index too large. Job not submitted.');
  return { jobName, indexes, throttle: Number(throttle) || null, step: /:(\d+)/.exec(list)?.[1] ?? 1 };
}

/** `[year:]month:day:hour:minute`. Without the year, which only IBM's LSF takes, it is the next such time. */
function beginOf(typed, isIbm) {
  if (typed === undefined) return null;
  const [minute, hour, day, month, year] = typed.split(':').map(Number).reverse();
  if (!month || (year && !isIbm)) throw new Refusal(255, `${typed}: Bad time specification. Job not submitted.`);
  const inYear = (chosen) => new Date(chosen, month - 1, day, hour, minute).getTime();
  const now = new Date();
  return inYear(year ?? now.getFullYear() + Number(inYear(now.getFullYear()) < now));
}

/** The ids in `-w`. In volclava, only an array waits for an array. */
async function awaitedBy(cluster, condition, heedsArrays) {
  const ids = condition?.match(/\d+/g) ?? [];
  const known = ids.length > 0 ? (await cluster.jobs()).filter(isRemembered) : [];
  return ids.filter((id) => {
    const job = known.find((one) => one.id === id);
    if (!job) throw new Refusal(255, `${id}: No matching job found. Job not submitted.`);
    return heedsArrays || !job.isArray;
  });
}

export function lsfCommands(cluster, flavour) {
  const isIbm = flavour !== 'volclava';
  const chosen = async (words) => {
    const jobs = await cluster.jobs();
    return words.flatMap((word) => {
      const [, id, from, to = from] = /^(\d+)(?:\[(\d+)(?:-(\d+))?\])?$/.exec(word);
      return jobs.filter((job) => job.id === id && (!from || (job.index >= Number(from) && job.index <= Number(to))));
    });
  };
  const signal = (orders, verb) => async (words) => {
    const jobs = await chosen(words);
    for (const order of orders) await cluster.runner.control(order, jobs);
    const over = jobs.filter(({ ending }) => ending).map((job) => `Job <${idOf(job)}>: Job has already finished`);
    if (over.length > 0) throw new Refusal(255, over.join('\n'));
    return jobs.map((job) => `Job <${idOf(job)}> is being ${verb}`).join('\n');
  };
  return {
    lsid: () => `${banners[flavour]}\n\nMy cluster name is cluster1\nMy master name is node01`,
    bparams: () => '    MAX_JOB_ARRAY_SIZE = 1000\n    RESOURCE_RESERVE_PER_TASK = N\n    CLEAN_PERIOD = 3600',
    bhosts: () => 'HOST_NAME STATUS JL/U MAX NJOBS RUN SSUSP USUSP RSV\nnode01 ok - 16 0 0 0 0 0',
    lshosts: () =>
      'HOST_NAME type model cpuf ncpus maxmem maxswp server RESOURCES\nnode01 linux IntelI5 100.0 16 64G - Yes (cs)',
    bkill: signal(['cancel'], 'terminated'),
    bstop: signal(['hold', 'suspend'], 'stopped'),
    bresume: signal(['release', 'continue'], 'resumed'),
    bmod: ([, limit, id]) => cluster.runner.setThrottle(id, Number(limit.slice(1))),
    bhist: async () =>
      (await cluster.jobs())
        .filter(({ ending }) => ending)
        .map((job) => longForm(job, { isIbm, isHistory: true }))
        .join('\n'),

    async bsub(args) {
      const { pairs, rest } = splitOptions(args, switches);
      // Directives are read only from a script on stdin.
      const script = rest.length > 0 ? rest.join(' ') : readFileSync(0, 'utf8');
      const all = [...(rest.length > 0 ? [] : directivesOf(script, '#BSUB', switches)), ...pairs];
      const options = Object.fromEntries(all);
      if ((options['-q'] ?? 'normal') !== 'normal')
        throw new Refusal(255, `${options['-q']}: No such queue. Job not submitted.`);
      if (!/^\d*$/.test(options['-M'] ?? '') && flavour !== 'lsf-10') {
        throw new Refusal(255, `${options['-M']}: MEMLIMT value should be a positive integer. Job not submitted.`);
      }
      const command = script.trim().replaceAll('\n', ';');
      const { jobName, indexes, throttle, step } = options['-J'] ? arrayIn(options['-J']) : { jobName: command };
      if (process.env.BSUB_CHK_RESREQ) return 'Resource requirement string is valid.';
      await waitForRoom(cluster, indexes?.length ?? 1);
      const start = resolve(options['-cwd'] ?? '.');
      const ofArray = indexes ? `LSB_JOBINDEX_END=${indexes.at(-1)} LSB_JOBINDEX_STEP=${step}` : '';
      const name = `${quote(jobName)}${indexes ? '"[$index]"' : ''}`;
      const needs = all.flatMap(([flag, value]) => (flag === '-R' ? value : [])).join(' ');
      const id = await cluster.submit({
        script,
        indexes,
        throttle,
        isHeld: options['-H'],
        awaited: await awaitedBy(cluster, options['-w'], isIbm || Boolean(indexes)),
        begin: beginOf(options['-b'], isIbm),
        memoryBytes: Number.parseInt(options['-M'], 10) * 2 ** (/G/.test(options['-M']) ? 30 : 20) || null,
        timeSeconds: options['-W']?.split(':').reduce((minutes, part) => minutes * 60 + Number(part), 0) * 60 || null,
        environment: process.env,
        variables: `LSB_JOBID=$id LSB_JOBINDEX=$index LSB_JOBNAME=${name} LS_SUBCWD=${quote(process.cwd())} ${ofArray}`,
        start: quote(start),
        // Without -o, the output is mailed.
        output: redirection(options, 'o', start, { isArray: Boolean(indexes), isIbm }) ?? '>/dev/null',
        errors: redirection(options, 'e', start, { isArray: Boolean(indexes), isIbm }) ?? '>&1',
        about: {
          jobName,
          command,
          start,
          options,
          needs,
          mailTo: options['-N'] || options['-B'] ? options['-u'] : null,
        },
      });
      if (process.env.BSUB_QUIET) return '';
      return `Your project has 77 hours left.\nJob <${id}> is submitted to default queue <normal>.`;
    },

    async bjobs(args) {
      if (args[0] === '-UF') {
        const shown = (await chosen(args.slice(1))).filter(isRemembered);
        if (shown.length === 0) throw new Refusal(255, `Job <${args[1]}> is not found`);
        return shown.map((job) => longForm(job, { isIbm })).join('\n');
      }
      const unknown = { 'lsf-10': null, 'lsf-9': '-json', volclava: '-o' }[flavour];
      if (args.includes(unknown))
        throw new Refusal(255, `bjobs: invalid option -- '${unknown[1]}'\nUsage: bjobs [-h] [-V]`);
      const jobs = (await cluster.jobs()).filter(isRemembered);
      const names = args[args.indexOf('-o') + 1].split(' ').filter((name) => !name.startsWith('delimiter'));
      if (args.includes('-json')) {
        const RECORDS = jobs.map((job) =>
          Object.fromEntries(names.map((name) => [name.toUpperCase(), fields(job)[name]])),
        );
        return JSON.stringify({ COMMAND: 'bjobs', JOBS: jobs.length, RECORDS }, null, 2);
      }
      if (jobs.length === 0) throw new Refusal(isIbm ? 0 : 254, 'No job found');
      if (args.includes('-o'))
        return jobs.map((job) => names.map((name) => fields(job)[name] || '-').join('^')).join('\n');
      const row = (job) =>
        `${job.id}  me ${stat(job)}  normal  node01  ${job.startedAt ? 'node01' : '   -  '}  ${nameOf(job)}  ${wideTime(job.submittedAt)} ` +
        `default    000:00:00.00 0      0       -  ${wideTime(job.startedAt)} ${wideTime(job.endedAt)} `;
      return [
        'JOBID   USER    STAT  QUEUE      FROM_HOST   EXEC_HOST   JOB_NAME   SUBMIT_TIME  PROJ_NAME',
        ...jobs.map(row),
      ].join('\n');
    },
  };
}
