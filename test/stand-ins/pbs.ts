// A stand-in for the commands of OpenPBS, in the formats of test/fixtures/captures/pbs, and of Torque, from its manual.
import { existsSync, readFileSync } from 'node:fs';
import { homedir } from 'node:os';
import { basename, resolve } from 'node:path';
import { quote } from '../../server/model/text';
import { directivesOf, indexesIn, isFolder, longTime, Refusal, splitOptions } from './cluster';

// As long as some sites' are, which tables cut.
const server = 'pbs01.a-long-name.cluster.example.org';
const liveStates = { queued: 'Q', held: 'H', running: 'R', suspended: 'S' };

const switches = ['-f', '-h', '-V', '-z'];

/** What `-V` and `-v` pass on. */
function environmentOf(pairs) {
  const named = pairs.flatMap(([flag, value]) => (flag === '-v' ? value.split(',') : []));
  const given = named
    .map((one) => /^(\w+)(?:=(.*))?$/s.exec(one))
    .map(([, key, value]) => [key, value ?? process.env[key] ?? '']);
  return { ...(pairs.some(([flag]) => flag === '-V') && process.env), ...Object.fromEntries(given) };
}

/** `CCYYMMDDhhmm[.SS]` */
function beginOf(typed) {
  if (typed === undefined) return null;
  const [, year, month, ...rest] = /^(\d{4})(\d\d)(\d\d)(\d\d)(\d\d)(?:\.(\d\d))?$/.exec(typed) ?? [];
  if (!year) throw new Refusal(2, 'qsub: illegal -a value');
  return new Date(year, month - 1, ...rest.map((part) => part ?? 0)).getTime();
}

/** The ids in `depend`. Torque has kinds of its own for arrays, such as `afteranyarray`, and PBS has not. */
const awaitedBy = (depend, isTorque) =>
  (depend?.split(',') ?? []).flatMap((one) => {
    const [kind, ...ids] = one.split(':');
    if (ids.some((id) => kind.endsWith('array') !== (isTorque && id.includes('[]'))))
      throw new Refusal(2, 'qsub: illegal -W value');
    return ids.map((id) => String(Number.parseInt(id, 10)));
  });

export function pbsCommands(cluster, flavour) {
  const isTorque = flavour === 'torque';
  const labelOf = (job, task = job.index) => `${job.id}${job.isArray ? `[${task}]` : ''}.${server}`;
  const statuses = isTorque ? { memory: -10, time: -11 } : { memory: -27, time: -29 };

  /** As the server has it: a default name is filled in, and only Torque adds one to a folder. */
  function listedPath(job, letter, index) {
    const typed = job.options[`-${letter}`]?.replace(/^[^/:]*:/, '');
    const path = resolve(job.cwd, typed ?? '.');
    const named = `${path}/${job.jobName}.${letter}${job.id}`;
    if (isTorque) return `pbs01:${isFolder(path) ? named : path}${job.isArray ? `-${index}` : ''}`;
    const pattern = typed ? path + (isFolder(path) ? '/' : '') : named + (job.isArray ? '.^array_index^' : '');
    return `pbs01:${index === '' ? pattern : pattern.replaceAll('^array_index^', index)}`;
  }

  function variableList({ cwd, environment }) {
    const all = { PBS_O_HOME: homedir(), PBS_O_WORKDIR: cwd, ...environment };
    const escaped = (value) => (isTorque ? value : value.replace(/[,\\]/g, '\\$&').replaceAll('\n', '\\n'));
    const settings = Object.entries(all).map(([key, value]) => `${key}=${escaped(value)}`);
    return `${settings.join()},\n\tX=a\\qb,D=l1\nl2,PBS_O_QUEUE=workq`;
  }

  /** With '' for `index`, the array's own entry. */
  function block(job, isLive, index = job.index) {
    const isWaiting = job.waits && job.state === 'queued';
    const hasArguments = isTorque || !job.isArray || index === '';
    const { ending, startedAt, endedAt } = job;
    const status = ending && startedAt && (ending.exitCode ?? { ...statuses, signal: 267 }[ending.verdict] ?? 271);
    // With moab_array_compatible, Torque keeps to `%n` by a hold that has no letter.
    const awaitsSlot = isTorque && job.state === 'queued' && job.task > (job.throttle ?? Infinity);
    const fields = {
      Job_Name: isTorque && job.isArray ? `${job.jobName}-${job.index}` : job.jobName,
      'resources_used.mem': startedAt && `${Math.ceil((job.peakBytes ?? 0) / 1024)}kb`,
      job_state:
        awaitsSlot || isWaiting
          ? 'H'
          : ((job.isEarly ? 'W' : liveStates[job.state]) ?? (isTorque ? 'C' : isLive ? 'X' : 'F')),
      Hold_Types: job.state === 'held' ? 'u' : isWaiting ? 's' : awaitsSlot ? '' : 'n',
      depend: isWaiting ? job.attributes.depend : null,
      queue: 'workq',
      ctime: longTime(job.submittedAt),
      exec_host: startedAt && 'node01/0',
      Join_Path: job.options['-j'] ?? 'n',
      Output_Path: listedPath(job, 'o', index),
      Error_Path: listedPath(job, 'e', index),
      [isTorque ? 'submit_args' : 'Submit_arguments']: (hasArguments && job.typed.join(' ')) || null,
      job_arguments: job.options['-F'] ?? null,
      'Resource_List.mem': job.memoryBytes && `${job.memoryBytes / 2 ** 20}mb`,
      [isTorque ? 'start_time' : 'stime']: startedAt && longTime(startedAt),
      [isTorque ? 'comp_time' : 'obittime']: endedAt && longTime(endedAt),
      Variable_List: variableList(job),
      [isTorque ? 'exit_status' : 'Exit_status']: status,
    };
    const lines = Object.entries(fields).flatMap(([key, value]) => (value === null ? [] : `    ${key} = ${value}\n`));
    return `Job Id: ${labelOf(job, index)}\n${lines.join('')}`;
  }

  const arrayEntry = (first, isLive) =>
    block(first, isLive, '').replace(/job_state = \w/, `job_state = ${isLive ? 'B' : 'F'}`);

  /** PBS takes one range, which must end above its start. Torque takes a list, without steps. */
  function arrayIn(typed) {
    if (typed === undefined) return { indexes: null, throttle: null };
    const [, list, throttle] =
      (isTorque ? /^([\d,-]+)(?:%(\d+))?$/ : /^(\d+-\d+(?::\d+)?)(?:%(\d+))?$/).exec(typed) ?? [];
    const [from, to] = list?.split(/[-:]/).map(Number) ?? [];
    if (!list || (!isTorque && to <= from))
      throw new Refusal(2, `qsub: illegal ${isTorque ? '-t' : '-J'} value\nusage: qsub [-a date_time]`);
    return { indexes: indexesIn(list), throttle: Number(throttle) || null };
  }

  function redirection({ jobName, options }, letter, indexes) {
    const typed = options[`-${letter}`]?.replace(/^[^/:]*:/, '');
    const path = resolve(typed ?? '.');
    const index = indexes ? `${isTorque ? '-' : '.'}$index` : '';
    if (path === '/dev/null') return '>/dev/null';
    if (!typed || (isTorque && isFolder(path))) return `>${quote(`${path}/${jobName}.${letter}`)}$id${index}`;
    if (isFolder(path)) return `>${quote(path)}/"$PBS_JOBID".${letter === 'o' ? 'OU' : 'ER'}`;
    const open = isTorque ? { $PBS_JOBID: '"$PBS_JOBID"' } : { '^array_index^': '"$index"' };
    const word = path.split(/(\$PBS_JOBID|\^array_index\^)/).map((part) => open[part] ?? quote(part));
    return `>${word.join('')}${isTorque ? index : ''}`;
  }

  async function chosen(words) {
    const jobs = await cluster.jobs();
    return words.flatMap((word) => jobs.filter((job) => word === labelOf(job) || word === labelOf(job, '')));
  }
  const liveIds = (jobs) => new Set(jobs.filter(({ ending }) => !ending).map(({ id }) => id));
  const order = (name, command) => async (words) => {
    const element = words.find((word) => /\[\d/.test(word));
    if (element && !isTorque && name !== 'cancel') throw new Refusal(156, `${command}: Invalid request ${element}`);
    const jobs = await chosen(words);
    await cluster.runner.control(name, jobs);
    if (jobs.every(({ ending }) => ending)) throw new Refusal(35, `${command}: Job has finished ${words[0]}`);
  };

  return {
    qdel: order('cancel', 'qdel'),
    qhold: order('hold', 'qhold'),
    qrls: order('release', 'qrls'),
    qalter: ([, limit, id]) => cluster.runner.setThrottle(Number.parseInt(id, 10), Number(/\d+/.exec(limit)[0])),
    pbsnodes: () => `node01\n     state = free\n     ${isTorque ? 'np' : 'resources_available.ncpus'} = 16\n`,

    async qselect(args) {
      // No job here moves to another server.
      if (args.includes('M')) return '';
      const jobs = await cluster.jobs();
      const live = liveIds(jobs);
      const [, ...time] = /-tm\.ge\.(\d{4})(\d\d)(\d\d)(\d\d)(\d\d)/.exec(args.join(' ')) ?? [];
      const since = time.length > 0 ? new Date(time[0], time[1] - 1, time[2], time[3], time[4]) : 0;
      const wanted = jobs.filter(({ id, endedAt }) =>
        args.includes('-H') ? !live.has(id) && endedAt >= since : isTorque || live.has(id),
      );
      return [...new Set(wanted.map((job) => labelOf(job, '')))].join('\n');
    },

    async qstat(args) {
      if (args[0] === '--version' && isTorque) throw new Refusal(0, 'Version: 6.1.3\nCommit: 0000');
      if (args[0] === '--version') return 'pbs_version = 23.06.06';
      if (args[0] === '-B')
        return `Server: pbs01\n    max_array_size = 10000\n${isTorque ? '' : '    job_history_enable = True'}`;
      const jobs = await chosen(args);
      const live = liveIds(jobs);
      const shown = jobs.filter(({ id }) => isTorque || args.includes('-x') || live.has(id));
      if (shown.length === 0)
        throw new Refusal(
          35,
          `qstat: ${args.at(-1)} Job has finished, use -x or -H to obtain historical job information`,
        );
      const hidesEnded = isTorque && process.env.PBS_QSTAT_NO_COMPLETE;
      const entries = (job, i) => [
        ...(!isTorque && job.isArray && job.id !== shown[i - 1]?.id ? [arrayEntry(job, live.has(job.id))] : []),
        block(job, live.has(job.id)),
      ];
      return shown.flatMap((job, i) => (hidesEnded && job.ending ? [] : entries(job, i))).join('\n');
    },

    async qsub(args) {
      const { pairs: typed, rest } = splitOptions(args, switches);
      const [path, ...command] = rest;
      const isCommand = path === '--';
      if (!isCommand && command.length > 0) throw new Refusal(2, 'usage: qsub [-a date_time]');
      if (path && !isCommand && !existsSync(path))
        throw new Refusal(1, 'qsub: script file:: No such file or directory');
      const script = isCommand ? command.map(quote).join(' ') : readFileSync(path ?? 0, 'utf8');
      const pairs = [...directivesOf(script, process.env.PBS_DPREFIX ?? '#PBS', switches), ...typed];
      const options = Object.fromEntries(pairs);
      const listed = (wanted) => pairs.flatMap(([flag, value]) => (flag === wanted ? value.split(/,(?=\w+=)/) : []));
      const limits = listed('-l').toReversed().join();
      const attributes = Object.fromEntries(listed('-W').map((one) => one.split('=')));
      const { indexes, throttle } = arrayIn(options[isTorque ? '-t' : '-J']);
      if (!/^workq(?:@|$)/.test(options['-q'] ?? 'workq')) throw new Refusal(170, 'qsub: Unknown queue');
      const clock = /walltime=(\d+):(\d+):(\d+)/.exec(limits)?.slice(1);
      const [, memory, unit] = /\bmem=(\d+)([mg])b?/i.exec(limits) ?? [];
      const jobName = options['-N'] ?? (path && !isCommand ? basename(path) : 'STDIN');
      const mailTo = /[be]/.test(options['-m'] ?? '') ? options['-M'] : null;
      const about = { jobName, mailTo, options, typed: args, limits, attributes, environment: environmentOf(pairs) };
      const join = options['-j'];
      const id = await cluster.submit({
        script,
        args: options['-F']?.match(/'[^']*'|\S+/g).map((word) => word.replace(/^'(.*)'$/, '$1')),
        about,
        indexes,
        throttle: throttle ?? (Number(attributes.max_run_subjobs) || null),
        isHeld: options['-h'],
        awaited: awaitedBy(attributes.depend, isTorque),
        begin: beginOf(options['-a']),
        memoryBytes: memory * 2 ** (/g/i.test(unit) ? 30 : 20) || null,
        timeSeconds: clock?.reduce((seconds, part) => seconds * 60 + Number(part), 0) ?? null,
        environment: about.environment,
        variables: [
          `PBS_JOBID="$id${indexes ? '[$index]' : ''}.${server}"`,
          `PBS_JOBNAME=${quote(jobName)}${isTorque && indexes ? '-$index' : ''}`,
          `PBS_O_WORKDIR=${quote(process.cwd())}`,
          ...(indexes ? [`${isTorque ? 'PBS_ARRAYID' : 'PBS_ARRAY_INDEX'}=$index`] : []),
        ].join(' '),
        start: options['-d'] ? quote(options['-d']) : '"$HOME"',
        output: redirection(about, join === 'eo' ? 'e' : 'o', indexes),
        errors: join === 'oe' || join === 'eo' ? '>&1' : redirection(about, 'e', indexes),
      });
      return labelOf({ id, isArray: indexes !== null }, '');
    },
  };
}
