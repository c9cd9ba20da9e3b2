// A stand-in for a Slurm whose queue is what a test says, for more jobs than the lab could hold. Its rows have the form of 22.05's.
import { mkdirSync, renameSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { linesOf } from '../support/lab';

const reasons = { PENDING: 'Priority', FAILED: 'NonZeroExitCode' };

export class ListedSlurm {
  constructor(private folder) {
    const answers = {
      squeue: `cat '${folder}/queue'`,
      scontrol: `[ "$2" != config ] || printf 'SLURM_VERSION = 22.05.8\\nMinJobAge = 300 sec\\n'`,
      sacct: `echo 'JobID|'`,
      sinfo: '',
      scancel: '',
    };
    mkdirSync(join(folder, 'bin'), { recursive: true });
    for (const [name, answer] of Object.entries(answers)) {
      const script = `#!/bin/bash\necho "${name} $*" >>'${folder}/calls'\n${answer}\n`;
      writeFileSync(join(folder, 'bin', name), script, { mode: 0o755 });
    }
    writeFileSync(join(folder, 'job.sh'), '#!/bin/bash\n./model\n');
  }

  cluster(settings = {}) {
    return { scheduler: 'slurm', setup: `export PATH=${this.folder}/bin:$PATH`, poll: '2s', ...settings };
  }

  /** Each is `{id, name, state}`, and may have a `reason`, and the text of its `output` and `errors`. */
  list(jobs) {
    const now = Math.ceil(Date.now() / 1000);
    const rows = jobs.map(
      ({ id, name, state, reason = reasons[state] ?? 'None', submittedAt = now, output, errors }) => {
        const [out, err] = ['out', 'err'].map((kind) => `${this.folder}/${id}.${kind}`);
        if (output) writeFileSync(out, output);
        if (errors) writeFileSync(err, errors);
        const [start, used, node] = state === 'PENDING' ? ['N/A', '0:00', ''] : [submittedAt, '4:07', `node${id % 97}`];
        const figures = [id, id, id, 'N/A', state, submittedAt, start, used, '1:00:00', 1, 'cpu=1,mem=4G,node=1'];
        const texts = [name, '1|0|(null)', this.folder, out, err, `${this.folder}/job.sh`].join(`|${id}|`);
        return `${[...figures, 'main', node, reason, texts].join('|')}\n`;
      },
    );
    writeFileSync(join(this.folder, 'next'), rows.join(''));
    renameSync(join(this.folder, 'next'), join(this.folder, 'queue'));
  }

  calls(command) {
    return linesOf(join(this.folder, 'calls')).filter((line) => line.startsWith(`${command} `));
  }
}
