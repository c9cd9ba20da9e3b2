// A stand-in for each scheduler's read-only commands, on a site where the user has a great many separate jobs.
import { mkdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';

const time = 'Fri Dec 25 10:38:37 2026';

const slurmRow = (id) =>
  `${id}|${id}|${id}|N/A|PENDING|1798195117|N/A|0:00|1:00:00|1|cpu=1,mem=1G|main||Priority|sim_${id}|${id}|1|0|(null)|` +
  `${id}|/work|${id}|/work/logs/%j.out|${id}|/work/logs/%j.out|${id}|/work/job.sh ${id}\n`;

const sgeRow = (id) => `<job_list state="pending"><JB_job_number>${id}</JB_job_number><JAT_prio>0.5</JAT_prio>
<JB_name>sim_${id}</JB_name><JB_owner>me</JB_owner><state>${id % 1000 === 0 ? 'Eqw' : 'qw'}</state>
<JB_submission_time>2026-12-25T10:38:37</JB_submission_time><queue_name></queue_name><slots>1</slots>
<full_job_name>sim_${id}</full_job_name><hard_request name="h_vmem" resource_contribution="0.0">1G</hard_request>
</job_list>\n`;

const lsfRecord = (id) => ({
  JOBID: `${id}`,
  JOBINDEX: '0',
  STAT: 'PEND',
  QUEUE: 'normal',
  SUBMIT_TIME: 'Dec 25 10:38',
  MEMLIMIT: '1 G',
  JOB_NAME: `sim_${id}`,
});

const pbsId = (id) => `${id}.pbs01.a-long-name.cluster.example.org`;
const pbsEntry = (id) => `Job Id: ${pbsId(id)}
    Job_Name = sim_${id}
    job_state = Q
    queue = workq
    ctime = ${time}
    Error_Path = pbs01:/work/sim_${id}.e${id}
    Hold_Types = n
    Join_Path = n
    Output_Path = pbs01:/work/sim_${id}.o${id}
    Resource_List.mem = 1gb
    Variable_List = PBS_O_HOME=/home/me,PBS_O_PATH=/usr/bin:/bin,PBS_O_WORKDIR=/work,N=${id}
    Submit_arguments = -N sim_${id} -v N=${id} job.sh\n\n`;

const pbsSite = (ids, settings) => ({
  files: { listing: ids.map(pbsEntry).join(''), ids: ids.map(pbsId).join('\n') },
  commands: {
    qselect: 'case $* in *-H* | *-s*) ;; *) cat ids ;; esac',
    qstat: `case $1 in --version | -B) echo '${settings}' ;; *) cat listing ;; esac`,
  },
});

/** Each command is bash, which runs in the folder of the files. */
const sites = {
  slurm: (ids) => ({
    files: { listing: ids.map(slurmRow).join('') },
    commands: {
      squeue: 'cat listing',
      sacct: "echo 'JobID|JobIDRaw'",
      scontrol: '[ $# = 0 ] && cat >/dev/null || echo "SLURM_VERSION = 22.05.8"',
      sinfo: '',
    },
  }),
  sge: (ids) => ({
    files: {
      listing: `<job_info><queue_info></queue_info><job_info>${ids.map(sgeRow).join('')}</job_info></job_info>`,
    },
    commands: { qstat: "case $* in *-j*) echo '<unknown_jobs/>' ;; *) cat listing ;; esac", qacct: '', qconf: '' },
  }),
  lsf: (ids) => ({
    files: { listing: JSON.stringify({ RECORDS: ids.map(lsfRecord) }) },
    commands: {
      bjobs: 'case $1 in -UF) echo "Job <$2> is not found" >&2 ;; *) cat listing ;; esac',
      bhist: 'echo No matching job found',
      lsid: 'echo IBM Spectrum LSF Standard 10.1.0.13',
      bparams: 'echo CLEAN_PERIOD = 3600',
    },
  }),
  pbs: (ids) => pbsSite(ids, 'pbs_version = 23.06.06 job_history_enable = True'),
  torque: (ids) => pbsSite(ids, 'Version: 6.1.3'),
};

export const crowdedSchedulers = Object.keys(sites);

/** Writes the commands into `folder`/bin. Each call adds its name and first words to `folder`/calls. */
export function writeCrowd(folder, scheduler, size) {
  const { files, commands } = sites[scheduler](Array.from({ length: size }, (_, i) => 100_001 + i));
  mkdirSync(join(folder, 'bin'));
  for (const [name, text] of Object.entries(files)) writeFileSync(join(folder, name), text);
  for (const [name, body] of Object.entries(commands)) {
    const script = `#!/bin/bash\ncd '${folder}'; echo ${name} "\${@:1:3}" >>calls\n${body}\n`;
    writeFileSync(join(folder, 'bin', name), script, { mode: 0o755 });
  }
}
