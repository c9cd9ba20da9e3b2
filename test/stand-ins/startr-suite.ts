// A stand-in for what startR's Compute() writes: a one-way suite of its shape, on a real ecFlow server and the lab's Slurm.
import { join } from 'node:path';
import { startEcflow } from '../support/ecflow';
import { lab } from '../support/machine.js';
import { runProgram } from '../support/programs';
import { freePort } from '../support/sshd';

const chunkScript = `#!/bin/bash
#SBATCH -t 00:05:00
#SBATCH --mem 300
#SBATCH -J %ECF_NAME%
#SBATCH -o %REMOTE_ECF_HOME%/%ECF_NAME%.%ECF_TRYNO%.out
#SBATCH -e %REMOTE_ECF_HOME%/%ECF_NAME%.%ECF_TRYNO%.err
cd %REMOTE_ECF_HOME%; date --rfc-3339=seconds >.%ECF_NAME%.setup_time
echo %SDATE%.%LON% >>../starts; touch x_%SDATE%__x_%LON%__.running
while [ %SDATE% = 2 -a -e ../wait%LON% ]; do sleep 0.2; done
Rscript --default-packages=base -e 'if (%SDATE% * 10 + %LON% == 12 && dir.create("../has-crashed", FALSE)) stop("singular matrix")
saveRDS(array(%SDATE% * 10 + %LON%, c(sdate = 1, lon = 1)), "mean__sdate_%SDATE%__lon_%LON%__.Rds")
saveRDS(c(queue = 1, job_setup = 2, load = 3, compute = 4), "mean__sdate_%SDATE%__lon_%LON%__.timings")' || touch x_%SDATE%__x_%LON%__.crashed
`;

/** 2 × 6 chunks, three at a time. The third crashes once. */
export async function launchSuite(app, site) {
  const [name, port] = ['STARTR_CHUNKING_4400000001', await freePort()];
  const [home, remote] = [join(app.folder, 'suites', name), `${site.folder}/${name}`];
  const ssh = `ssh -p ${lab.port} -i ${lab.key} -o UserKnownHostsFile=${lab.knownHosts}`;
  const [login, stem] = [`${lab.user}@127.0.0.1`, '%REMOTE_ECF_HOME%/%ECF_NAME%'];
  const families = (axis, count, inner) =>
    Array.from(
      { length: count },
      (_, i) =>
        `family ${axis}_CHUNK_${i + 1}\nedit ${axis.toUpperCase()} ${i + 1}\nedit ${axis.toUpperCase()}_N ${count}\n${inner}\nendfamily`,
    ).join('\n');
  app.write(`suites/${name}/Chunk.ecf`, chunkScript);
  const definition = app.write(
    `suites/${name}/startR_chunking.def`,
    `suite ${name}
edit BIDIRECTIONAL 'FALSE'
edit QUEUE_HOST 'lab'
edit ECF_HOST '127.0.0.1'
edit ECF_HOME '${home}/'
edit REMOTE_ECF_HOME '${remote}/'
limit max_jobs 3
inlimit max_jobs
family computation
edit ECF_JOB_CMD 'rsync -a -e "${ssh}" %ECF_HOME%/ ${login}:%REMOTE_ECF_HOME%/ ; ${ssh} ${login} "date --rfc-3339=seconds > ${stem}.submit_time ; sbatch ${stem}.job%ECF_TRYNO% > ${stem}.%ECF_TRYNO% 2>&1"'
${families('lon', 6, families('sdate', 2, 'task Chunk'))}
endfamily
endsuite
`,
  );
  const exec = `list(suite_id = 4400000001, ecflow_suite_dir = "${app.folder}/suites", ecflow_server = list(host = "127.0.0.1", port = "${port}"), timings = list(threads_load = 2))`;
  runProgram('Rscript', ['-e', `saveRDS(${exec}, "exec.Rds")`], { cwd: app.folder });

  const { client, close } = await startEcflow(app.folder, port);
  for (const order of ['--restart', `--load=${definition}`, `--begin=${name}`]) client(order);
  return { exec: join(app.folder, 'exec.Rds'), client, close };
}
