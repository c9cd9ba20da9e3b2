// The relay's bash and the server's readers get the same answers, recorded and made up, and must agree.
import { spawnSync } from 'node:child_process';
import { describe, expect, test } from 'vitest';
import { relayBy } from '../../server/schedulers/local/relay';
import * as lsfAnswers from '../../server/schedulers/lsf/answers';
import { countingOf } from '../../server/schedulers/lsf/directives';
import { terminations } from '../../server/schedulers/lsf/endings';
import { parseHistory } from '../../server/schedulers/lsf/history';
import { parseListing } from '../../server/schedulers/lsf/listing';
import { relayOf as lsfRelay } from '../../server/schedulers/lsf/relay';
import { states as lsfStates } from '../../server/schedulers/lsf/states';
import * as pbsAnswers from '../../server/schedulers/pbs/answers';
import { openPbs, torqueDialect } from '../../server/schedulers/pbs/dialects';
import { limits } from '../../server/schedulers/pbs/endings';
import * as pbsListing from '../../server/schedulers/pbs/listing';
import { relayOf as pbsRelay } from '../../server/schedulers/pbs/relay';
import { states as pbsStates } from '../../server/schedulers/pbs/states';
import { keepsNoEndings } from '../../server/schedulers/relay-commands';
import * as sgeAnswers from '../../server/schedulers/sge/answers';
import { relay as sge } from '../../server/schedulers/sge/relay';
import { parseAccounting, parseQueue } from '../../server/schedulers/slurm/answers';
import { endedStates, readNotice } from '../../server/schedulers/slurm/endings';
import { relay as slurm } from '../../server/schedulers/slurm/relay';
import { liveStates } from '../../server/schedulers/slurm/states';
import { capture, captureNames, pbsAsText } from '../support/captures';
import * as relayBench from '../support/relay-bench';
import { relayFunctions } from '../support/relay-commands';

const { awks, bench, combinations, expectEndings, expectListed, namesOf, noticesIn, says } = relayBench;

const recorded = (scheduler, pattern, command = /./) =>
  captureNames(scheduler, pattern)
    .map((name) => capture(scheduler, name))
    .filter((answer) => command.test(answer.command));
const upTo = (last) => Array.from({ length: last + 1 }, (_, i) => i);
const failure = { code: expect.toSatisfy((code) => code !== 0 && code !== keepsNoEndings), stdout: '' };

/** Made-up answers go through every awk, and recorded ones through the first. */
function eachCase(relay, madeUp, answers, check) {
  expect(answers.length).toBeGreaterThan(0);
  for (const [i, awk] of awks.entries()) {
    const run = bench(relay, awk);
    for (const answer of [says(madeUp), ...(i === 0 ? answers : [])]) check(run, answer);
  }
}

function expectNotices(relay, read, outputs) {
  const found = noticesIn(relay, outputs);
  const told = found.map((verdict, i) => [outputs[i], verdict ?? (read(outputs[i]) ? 'missed' : 'other')]);
  expect(told).toEqual(outputs.map((output) => [output, relayBench.expected(read(output))]));
}

describe('Slurm', () => {
  /** What the scheduler would print of these rows, if asked for only some columns. A name goes on to the row's end. */
  const columns = (output, ...chosen) =>
    says(
      output.replace(/^\d[^|\n]*\|\d.*/gm, (row) => {
        const fields = row.split('|');
        const [name, further = ''] = fields.slice(14).join('|').split(`|${fields[1]}|`);
        return [...chosen.map((at) => (at === 'exit' ? further.split('|')[3] : fields[at])), name].join('|');
      }),
    );
  const words = [...Object.keys(endedStates), ...Object.keys(liveStates), 'NOVEL'];
  const exits = ['0:0', '3:0', '0:9', '0:53', '0:125', '0', '768', '9'];
  const listing = combinations(words, exits, ['N/A', '2,5-9:2%2'])
    .map(([word, exit, tasks], i) => {
      const label = tasks === 'N/A' ? i + 1 : `${i + 1}_[${tasks}]`;
      return `${label}|${i + 1}|${i + 1}|${tasks}|${word}|1|1|0:01|1:00|1||main|n1|None|n${i}|${i + 1}|1|0||${exit}\n`;
    })
    .join('');
  const listings = recorded('slurm', /^list-/, /%K\|%T|JobArrayID/);

  test('list', () =>
    eachCase(slurm, listing, listings, (run, { stdout }) =>
      expectListed(run({ squeue: columns(stdout, 2, 3, 4) }, 'list'), parseQueue(stdout)),
    ));

  test('endings', () => {
    const row = (id, word, exit, name) => `${id}|1|${word}|${exit}|1|1|Unknown|1|1|1|1M|||n1|${name}\n`;
    const stories = combinations([null, 'NODE_FAIL'], [...words, 'CANCELLED by 7'], exits, ['FAILED', 'OUT_OF_MEMORY']);
    const accounting = stories.map(
      ([earlier, word, exit, step], i) =>
        (earlier ? row(`${i}_3`, earlier, '0:0', `n${i}`) : '') +
        row(`${i}_3`, word, exit, `n${i}`) +
        row(`${i}_3.0`, step, '0:0', 'step'),
    );
    const answers = recorded('slurm', /^acct-/, /JobID,JobIDRaw,State.*NodeList,JobName/);
    eachCase(slurm, accounting.join(''), answers, (run, { stdout }) => {
      const jobs = parseAccounting(stdout);
      const told = run({ sacct: columns(stdout, 0, 2, 3) }, 'endings', '1000', 'none', ...namesOf(jobs));
      expect(told.code).toBe(0);
      expectEndings(told, jobs);
    });
  });

  test('endings, without accounting', () => {
    const sacct = says('', 'Slurm accounting storage is disabled\n', 1);
    eachCase(slurm, listing, listings, (run, { stdout }) => {
      const jobs = parseQueue(stdout);
      const told = run({ sacct, squeue: columns(stdout, 0, 4, 'exit') }, 'endings', '1000', ...namesOf(jobs));
      expect(told.code).toBe(keepsNoEndings);
      expectEndings(told, jobs);
    });
  });

  test('notices, alone and in pairs', () => {
    const reasons = [
      'TO TIME LIMIT',
      'TO PREEMPTION',
      'TO NODE FAILURE, SEE LOG',
      'to SIGNAL Terminated',
      'TO JOB REQUEUE',
    ];
    const lines = [
      ...['', ...reasons.map((why) => `DUE ${why} `)].map(
        (why) => `slurmstepd: error: *** JOB 7 ON n1 CANCELLED AT 2026-12-25T10:00:00 ${why}***`,
      ),
      'slurmstepd: error: *** STEP 7.0 ON n1 CANCELLED AT 2026-12-25T10:00:00 ***',
      'slurmstepd: error: Detected 1 oom_kill event in StepId=7.batch.',
      'slurmstepd: error: Exceeded job memory limit',
    ];
    const pairs = combinations(['', ...lines], lines).map((pair) => pair.join('\n'));
    expectNotices(slurm, readNotice, [...pairs, ...capture('slurm', 'log-oom-and-walltime').stdout.split('==>')]);
  });

  test('daemons that are down, and a complaint that is none', () => {
    const run = bench(slurm);
    expect(run({ squeue: capture('slurm', 'daemon-down-list') }, 'list')).toMatchObject(failure);
    expect(run({ squeue: says('7|N/A|RUNNING|a\n', '', 124) }, 'list')).toMatchObject(failure);
    expect(run({ squeue: says('Down for maintenance\n') }, 'list')).toMatchObject(failure);
    expect(run({ sacct: capture('slurm', 'daemon-down-accounting') }, 'endings', '1', 'a')).toMatchObject(failure);
    expect(run({ scancel: capture('slurm', 'daemon-down-kill') }, 'cancel', '7')).toMatchObject(failure);
    const scontrol = says('', '7_1-3: Job has already finished\n7_5-8: No error\n', 1);
    expect(run({ scontrol }, 'setThrottle', '7', '2').code).toBe(0);
  });
});

describe('Grid Engine', () => {
  test('list', () => {
    const rows = ['qw', 'hqw', 'Eqw', 'hRq', 'Rr', 'r', 'hr', 't', 's', 'S', 'dr', 'dEqw', 'z'].map(
      (state, i) =>
        `<job_list><JB_job_number>${i}</JB_job_number><JB_name>n${i}</JB_name><state>${state}</state></job_list>`,
    );
    const listing = `<job_info><queue_info/><job_info>${rows.join('')}</job_info></job_info>`;
    eachCase(sge, listing, recorded('sge', /^list-.*xml/), (run, qstat) =>
      expectListed(run({ qstat }, 'list'), sgeAnswers.parseJobLists(sgeAnswers.jobListsIn(qstat.stdout))),
    );
  });

  test('endings', () => {
    const codes = combinations([...upTo(53), 100], [0, 3, 137, 138, 139, 152], ['', 'NONE', 'me@login']).map(
      ([failed, status, who]) => `failed ${failed} : words\nexit_status ${status}\n${who && `deleted_by ${who}\n`}`,
    );
    const usage = combinations(
      ['failed 37\nexit_status 137', 'failed 0\nexit_status 152'],
      ['', 'h_rt=60,', 'h_rt=0:10:00,'],
      ['', 'h_vmem=100M,', 'h_vmem=1g,'],
      ['', 'h_cpu=30', 'h_cpu=90', 's_cpu=30'],
      ['slots 1', 'slots 2'],
    ).map(
      ([end, ...asked]) =>
        `${end}\n${asked.pop()}\ncategory -l ${asked.join('')}\nru_wallclock 59s\ncpu 40.5s\nmaxvmem 99.500MB\n`,
    );
    const records = [...codes, ...usage].map(
      (rest, i) => `${'='.repeat(62)}\njobname n${i}\njobnumber 7\ntaskid 2\n${rest}`,
    );
    eachCase(sge, records.join(''), recorded('sge', /^acct-(?!raw)/, /^qacct/), (run, qacct) => {
      const jobs = sgeAnswers.parseAccounting(qacct.stdout);
      const told = run({ qacct }, 'endings', '1000', 'none', ...namesOf(jobs));
      expect([told.code, told.calls.length]).toEqual([0, 1]);
      expectEndings(told, jobs);
    });
  });

  test('a master that is down, a listing that breaks off, and no accounting', () => {
    const run = bench(sge);
    const cut = says(capture('sge', 'list-all-states-xml').stdout.slice(0, -20));
    for (const qstat of [...recorded('sge', /^daemon-.*-list/), cut])
      expect(run({ qstat }, 'list')).toMatchObject(failure);
    expect(run({}, 'endings', '1', 'a').code).toBe(keepsNoEndings);
    expect(run({ qdel: capture('sge', 'daemon-down-kill') }, 'cancel', '7')).toMatchObject(failure);
  });
});

describe('LSF', () => {
  const relay = lsfRelay(false);

  test('list', () => {
    const rows = [...Object.keys(lsfStates), 'UNKWN', 'ZOMBI'].map(
      (stat, i) => `${i} me ${stat} long login 4*n1 n${i}[3] 06/15-16:48:55 p 1:53:45.00 114 0 17 06/15-16:48:56 - 4\n`,
    );
    eachCase(relay, rows.join(''), recorded('lsf', /^mixed-bjobs|^empty-bjobs-[aw]/), (run, bjobs) =>
      expectListed(run({ bjobs }, 'list'), parseListing('wide', { time: Date.now(), ...bjobs })),
    );
  });

  test.each([false, true])('endings, on volclava: %s', (isDescendant) => {
    const causes = isDescendant ? [] : [...Object.keys(terminations), 'TERM_UNKNOWN', 'TERM_NOVEL'];
    const ends = [
      ...[3, 130, 139, 140, 200].map((code) => [`Exited with exit code ${code}. The CPU time used is 0.0 seconds;`]),
      ...[['Done successfully.'], ['Exited;'], ['Exited by LSF signal 12.'], ['Exited by signal 2.'], []],
      ...causes.map((cause) => ['Exited with exit code 130.', `Completed <exit>; ${cause}: in LSF's words;`]),
    ];
    const dispatch = 'Dispatched to <n1>;';
    const befores = [
      ...[[], [dispatch], [dispatch, 'Signal <KILL> requested by user or administrator <me>;']],
      [dispatch, 'Signal <REQUEUE_PEND> requested by user or administrator <me>;'],
      [dispatch, 'Exited with exit code 140.', 'Pending: Job has been requeued;', dispatch],
    ];
    const blocks = combinations(['', '\n MEMLIMIT\n  51200 K\n'], befores, ends).map(([limit, before, end], i) => {
      const events = [...before, ...end].map((text) => `Fri Dec 25 10:31:38: ${text}\n`).join('');
      const block = `\nJob <${i}[4]>, Job Name <n${i}[4]>, User <me>, Command <true>\n${limit}${events}`;
      return block.replace(/^.{30}(?=.)/gm, `$&\n${' '.repeat(21)}`);
    });
    const site = { home: '/home/me', counting: countingOf('', {}, false), isDescendant };
    eachCase(lsfRelay(isDescendant), blocks.join(''), recorded('lsf', /bhist/), (run, bhist) => {
      const jobs = parseHistory(bhist.stdout, Date.now(), site);
      const told = run({ bhist }, 'endings', '1000', 'none', ...namesOf(jobs));
      expect(told.code).toBe(0);
      expectEndings(told, jobs);
    });
  });

  test('notices', () => {
    const report = (verdict) => `# LSBATCH: User input\ntrue\n\n${verdict}\n`;
    const named = Object.keys(terminations).map((cause) => report(`${cause}: words.\nExited with exit code 140.`));
    const requeued = ['TERM_REQUEUE_OWNER: words.', 'TERM_PREEMPT: words.'].map(
      (first) => report(first) + report('Successfully completed.'),
    );
    const outputs = [...named, ...requeued, ...recorded('lsf', /report/).map(({ stdout }) => stdout)];
    const isRequeued = (output) => terminations[/TERM_\w+/.exec(output)?.[0]] === 'requeued';
    expectNotices(relay, (output) => (isRequeued(output) ? null : lsfAnswers.readNotice(output)), outputs);
  });

  test('daemons that are down, a refusal that exits 0, and the id that means all jobs', () => {
    const run = bench(relay);
    for (const bjobs of [...recorded('lsf', /^down-/), says('')]) expect(run({ bjobs }, 'list')).toMatchObject(failure);
    expect(run({ bhist: says('', 'No matching job found\n', 255) }, 'endings', '1', 'a').code).toBe(0);
    expect(run({ bsub: says('Bad queue. Job not submitted.\n') }, 'submit').code).toBe(1);
    expect(run({ bkill: says('') }, 'cancel', '0')).toMatchObject({ ...failure, calls: [] });
    expect(run({ bsub: says('') }, 'submitAfter', '4', '5').calls).toEqual(['bsub -w ended(4) && ended(5)']);
  });
});

describe.each([openPbs, torqueDialect])('$label', (dialect) => {
  const relay = pbsRelay({ dialect, hasHistory: dialect === openPbs, hasThrottle: true });
  const qselect = says('7[].a\n8.a\n9[2].a\n');
  const block = (id, name, fields) =>
    `Job Id: ${id}\n    Job_Name = ${name}\n    ${fields.filter(Boolean).join('\n    ')}\n\n`;
  const ends = combinations(
    ['', ...[...upTo(31).map((n) => -n), 3, 137, 265, 271].map((status) => `Exit_status = ${status}`)],
    [
      '',
      'substate = 91',
      'substate = 93',
      ...[...Object.keys(limits), 'ncpus'].map((name) => `comment = it exceeded reso\n\turce ${name}`),
    ],
    ['', 'exec_host = n1/0'],
  ).map((fields, i) => block(`${i}[2].a`, `n${i}-2`, ['job_state = F', ...fields]));
  const standings = [...Object.keys(pbsStates), 'M', 'Z'].map((letter) =>
    block(`9000.${letter}`, `s${letter}`, [`job_state = ${letter}`, 'exit_status = 0']),
  );
  const moved = [92, 98].flatMap((substate) => [
    block(`90${substate}[].a`, `m${substate}`, ['job_state = M', `substate = ${substate}`]),
    block(`90${substate}[1].a`, `m${substate}`, ['job_state = X']),
  ]);
  const answers = [
    ...recorded('pbs', /qstat-f|known-and-unknown|finished-without-x/).filter(({ stdout, code }) => stdout || code),
    ...captureNames('pbs', /json$/).map((name) => says(pbsAsText(name))),
  ];

  test('list and endings', () =>
    eachCase(relay, [...ends, ...standings, ...moved].join(''), answers, (run, qstat) => {
      const jobs = pbsListing.parseQueue(qstat.stdout, dialect);
      expectListed(run({ qselect, qstat }, 'list'), jobs);
      const told = run({ qselect, qstat }, 'endings', '1000', 'none', ...namesOf(jobs));
      expect(told.code).toBe(dialect === openPbs ? 0 : keepsNoEndings);
      expectEndings(told, jobs);
    }));

  test('notices', () => {
    const kills = [...Object.keys(limits), 'ncpus', 'memory'].map(
      (name) => `=>> PBS: job killed: ${name} 9 exceeded limit 5`,
    );
    const lines = ['', 'Cgroup memsw limit exceeded: 1', ...kills];
    const outputs = combinations(lines, lines).map((pair) => pair.join('\n'));
    expectNotices(relay, pbsAnswers.readNotice, [
      ...outputs,
      ...recorded('pbs', /output-file/).map(({ stdout }) => stdout),
    ]);
  });

  test('a server that is down, and a job that it has forgotten', () => {
    const run = bench(relay);
    expect(run({ qselect: capture('pbs', 'down-qselect') }, 'list')).toMatchObject(failure);
    for (const qstat of [capture('pbs', 'down-qstat'), says(''), says(`${standings[0]}Job Id: 8.a\n`)])
      expect(run({ qselect, qstat }, 'list')).toMatchObject(failure);
    const after = (...ids) => run({ qselect, qsub: says('10.a\n') }, 'submitAfter', ...ids).calls.at(-1);
    const depend = dialect === openPbs ? 'afterany:8.a:7[].a:9[].a' : 'afterany:8.a,afteranyarray:7[].a:9[].a';
    expect(after('6.a', '7[].a', '8.a', '9[].a')).toBe(`qsub -W depend=${depend} job.sh`);
    expect(after('6.a')).toBe('qsub job.sh');
  });
});

test.skipIf(!relayBench.onPath('shellcheck'))('every command passes ShellCheck', () => {
  const pbs = combinations([openPbs, torqueDialect], [false, true]).map(([dialect, hasHistory]) =>
    pbsRelay({ dialect, hasHistory, hasThrottle: true }),
  );
  for (const relay of [slurm, sge, lsfRelay(false), lsfRelay(true), ...pbs, relayBy("'/bin/node' 'command.js'")]) {
    const input = relayFunctions(relay, relayBench.plainRequest);
    const { stdout, status } = spawnSync('shellcheck', ['-'], { input, timeout: 30_000, encoding: 'utf8' });
    expect.soft([stdout, status]).toEqual(['', 0]);
  }
});
