/**
 * The options of `qsub` that make a job as `qstat -xml -j` shows it. Grid Engine does not keep whether one stood on the
 * command line, in the script or in a default file. The numbers are from sge_job.h and symbols.h of 8.1.9.
 */
import { looksSecret } from '../../model/secrets';
import { type Element, itemsOf, textOf } from './elements';

const hasBit = (job: Element, key: string, bit: number) => (Number(textOf(job, key)) & bit) !== 0;

export const isBinary = (job: Element) => hasBit(job, 'JB_type', 0x40);
export const isArray = (job: Element) => hasBit(job, 'JB_type', 0x80);

const mailBits = { a: 0x40000, b: 0x80000, e: 0x100000, n: 0x200000, s: 0x400000 };
const basePriority = 1024;
const ownPrefix = '__SGE_PREFIX__O_';

const pairsOf = (job: Element, key: string) =>
  itemsOf(job, key).map((one) => [textOf(one, 'VA_variable') ?? '', textOf(one, 'VA_value')] as const);

/** `own` are those that qsub adds. `typed` can stand in `-v`; `environment` cannot, or came with `-V`. */
export function variablesOf(job: Element) {
  const all = pairsOf(job, 'JB_env_list');
  const own = Object.fromEntries(
    all.flatMap(([name, value]) =>
      name.startsWith(ownPrefix) ? [[name.slice(ownPrefix.length), value] as const] : [],
    ),
  );
  // qsub always adds TERM.
  const theirs = all.flatMap(([name, value = '']) =>
    name.startsWith(ownPrefix) || name === 'TERM' ? [] : [[name, value] as const],
  );
  const has = (name: string) => theirs.some(([one]) => one === name);
  // No flag tells of -V, but nobody passes these on by name.
  const tookAll = has('PATH') && ['_', 'SHLVL', 'LOGNAME', 'SGE_ROOT'].filter(has).length > 1;
  const byName = tookAll ? [] : theirs.filter(([name, value]) => /[,'"\n]/.test(value) || looksSecret(name, value));
  const typed = tookAll ? [] : theirs.map((pair) => (byName.includes(pair) ? pair[0] : pair.join('=')));
  return {
    own,
    tookAll,
    typed,
    environment: { given: Object.fromEntries(byName), inherited: Object.fromEntries(tookAll ? theirs : []) },
  };
}

export function optionsOf(job: Element): string[] {
  const text = (key: string) => textOf(job, key);
  const option = (flag: string, value: string | false | undefined) => (value ? [flag, value] : []);
  const list = (key: string, word: (item: Element) => string | undefined) => itemsOf(job, key).map(word).join();
  const yes = (flag: string, key: string) => option(flag, /^(?:true|1)$/.test(text(key) ?? '') && 'y');
  const number = (flag: string, key: string) => option(flag, Number(text(key)) > 0 && text(key));
  const paths = (flag: string, key: string) =>
    option(
      flag,
      list(key, (one) => [textOf(one, 'PN_host') ?? [], textOf(one, 'PN_path') ?? ''].flat().join(':')),
    );
  const requests = (kind: 'hard' | 'soft') => [
    ...itemsOf(job, `JB_${kind}_resource_list`).flatMap((one) => [
      '-l',
      `${textOf(one, 'CE_name')}=${textOf(one, 'CE_stringval')}`,
    ]),
    ...option(
      '-q',
      list(`JB_${kind}_queue_list`, (one) => textOf(one, 'QR_name')),
    ),
  ];
  const ends = (range: Element | undefined) => ['RN_min', 'RN_max', 'RN_step'].map((key) => textOf(range, key));
  const slots = list('JB_pe_range', (range) => [...new Set(ends(range).slice(0, 2))].join('-'));
  const [first, last, step] = ends(itemsOf(job, 'JB_ja_structure')[0]);
  const mail = Object.entries(mailBits).flatMap(([letter, bit]) => (hasBit(job, 'JB_mail_options', bit) ? letter : []));
  const priority = Number(text('JB_priority') ?? basePriority) - basePriority;
  const { own, tookAll, typed } = variablesOf(job);
  const cwd = text('JB_cwd');
  const environment = text('JB_pe');
  const soft = requests('soft');
  return [
    ...option('-N', text('JB_job_name')),
    ...(cwd === own.WORKDIR ? ['-cwd'] : option('-wd', cwd)),
    ...option('-t', isArray(job) && `${first}-${last}:${step}`),
    ...number('-tc', 'JB_ja_task_concurrency'),
    ...option('-b', isBinary(job) && 'y'),
    ...option('-shell', hasBit(job, 'JB_type', 0x100) && 'n'),
    ...paths('-S', 'JB_shell_list'),
    ...paths('-i', 'JB_stdin_path_list'),
    ...paths('-o', 'JB_stdout_path_list'),
    ...paths('-e', 'JB_stderr_path_list'),
    ...yes('-j', 'JB_merge_stderr'),
    ...(environment ? ['-pe', environment, slots] : []),
    ...requests('hard'),
    ...(soft.length > 0 ? ['-soft', ...soft, '-hard'] : []),
    ...option(
      '-masterq',
      list('JB_master_hard_queue_list', (one) => textOf(one, 'QR_name')),
    ),
    ...option('-binding', bindingOf(itemsOf(job, 'JB_binding')[0])),
    ...option('-P', text('JB_project')),
    ...option('-A', text('JB_account') !== 'sge' && text('JB_account')),
    ...option('-ckpt', text('JB_checkpoint_name')),
    ...number('-ar', 'JB_ar'),
    ...number('-js', 'JB_jobshare'),
    ...option('-p', priority !== 0 && String(priority)),
    ...yes('-R', 'JB_reserve'),
    ...option('-r', { 1: 'y', 2: 'n' }[text('JB_restart') ?? '']),
    ...yes('-notify', 'JB_notify').slice(0, 1),
    ...option('-m', mail.join('')),
    ...option(
      '-M',
      mail.length > 0 && list('JB_mail_list', (one) => `${textOf(one, 'MR_user')}@${textOf(one, 'MR_host')}`),
    ),
    ...option(
      '-hold_jid',
      list('JB_jid_request_list', (one) => textOf(one, 'JRE_job_name')),
    ),
    ...option(
      '-hold_jid_ad',
      list('JB_ja_ad_request_list', (one) => textOf(one, 'JRE_job_name')),
    ),
    ...pairsOf(job, 'JB_context').flatMap(([name, value]) => ['-ac', value === undefined ? name : `${name}=${value}`]),
    ...(tookAll ? ['-V'] : []),
    ...typed.flatMap((word) => ['-v', word]),
  ];
}

/** The forms that leave the choice of cores to Grid Engine. */
function bindingOf(binding: Element | undefined): string | undefined {
  const [strategy, cores, step] = ['BN_strategy', 'BN_parameter_n', 'BN_parameter_striding_step_size'].map((key) =>
    textOf(binding, key),
  );
  return { linear_automatic: `linear:${cores}`, striding_automatic: `striding:${cores}:${step}` }[strategy ?? ''];
}
