// What PBS and Torque tell of how a job was submitted.
import { expect, test } from 'vitest';
import { withoutSecrets } from '../../server/model/cluster/origin';
import { openPbs, torqueDialect } from '../../server/schedulers/pbs/dialects';
import { parseQueue } from '../../server/schedulers/pbs/listing';
import { capture } from '../support/captures';

const Variable_List = 'PBS_O_HOME=/home/me,PBS_O_WORKDIR=/w,A=b c,N=1\\,2,MY_TOKEN=hush';

function entry(label, fields) {
  const all = { Job_Name: 'fit', job_state: 'Q', Variable_List, ...fields };
  const lines = Object.entries(all).map(([key, value]) => `    ${key} = ${value}\n`);
  return `Job Id: ${label}.s\n${lines.join('')}`;
}
const submitted = (line) => parseQueue(entry('7', { Submit_arguments: line }), openPbs)[0].origin;
const pathsIn = (text, dialect) => parseQueue(text, dialect)[0].origin.logs.map(({ path }) => path);

test('a real job from stdin, with its variables', () => {
  expect(parseQueue(capture('pbs', 'qstat-f-w').stdout, openPbs)[1].origin).toMatchObject({
    folder: '/home/hpcuser',
    options: '-h -N 1e5 -v A,B,C,D -j oe -o logs/'.split(' '),
    scriptPath: null,
    logs: [{ path: '/home/hpcuser/logs/14.pbs01.OU' }],
    environment: { given: { B: '007', C: '1e5', D: 'l1\nl2' } },
  });
});

test.each([
  ['-V -lmem=1gb -N x ../job.sh', { options: ['-V', '-lmem=1gb', '-N', 'x'], scriptFile: '/job.sh', args: [] }],
  ['-v N -- ./fit 1994', { command: './fit', args: ['1994'], environment: { given: { N: '1,2' } } }],
  ['-v MY_TOKEN=hush,B=1 job.sh', { options: ['-v', 'MY_TOKEN,B=1'], withheld: ['MY_TOKEN'] }],
])('qsub %s', (line, origin) => expect(submitted(line)).toMatchObject(origin));

test.each(['-v A=b c', '-v A=b c job.sh', '-- ./fit a b'])('qsub %s may have lost quotes', (line) => {
  const { options, doubtfulLine } = submitted(line);
  expect([options, doubtfulLine]).toEqual([undefined, `qsub ${line}`]);
});

test("Torque's arguments, and options after the script", () => {
  const fields = { submit_args: 'job.sh -F 1994 -l nodes=1:ppn=4', job_arguments: '1994' };
  const request = { 'Resource_List.nodes': '1:ppn=4', 'Resource_List.pmem': '1gb' };
  expect(parseQueue(entry('7', { ...fields, ...request }), torqueDialect)[0]).toMatchObject({
    memoryBytes: 2 ** 32,
    origin: { scriptPath: '/w/job.sh', args: ['1994'], options: ['-l', 'nodes=1:ppn=4'] },
  });
});

test.each([
  [{ Output_Path: 'h:/w/o.^array_index^', Error_Path: 'h:/w/e' }, ['/w/o.{task}', '/w/e']],
  [{ Output_Path: 'h:/w/o', Error_Path: 'h:/w/logs/', Join_Path: 'eo' }, ['/w/logs/7[{task}].s.ER']],
  [{ Output_Path: 'h:/w/o', Error_Path: 'h:/dev/null', Keep_Files: 'o' }, ['/home/me/fit.o7.{task}']],
  [{ Output_Path: 'h:/w/o', Join_Path: 'oe', Keep_Files: 'oed' }, ['/w/o']],
])("PBS: an array's logs with %j", (fields, paths) =>
  expect(pathsIn(entry('7[]', fields) + entry('7[3]', {}), openPbs)).toEqual(paths),
);

test.each([
  ['h:/w/fit.o7-3', ['/w/fit.o7-{task}']],
  ['h:/w/${PBS_JOBNAME}.$PBS_JOBID-3', ['/w/fit-{task}.7[{task}].s-{task}']],
  ['h:/w/$UNKNOWN-3', []],
])("Torque: a task's log at %s", (Output_Path, paths) =>
  expect(pathsIn(entry('7[3]', { Job_Name: 'fit-3', Output_Path }), torqueDialect)).toEqual(paths),
);

test('a secret that a command passes to its job is left with its name alone', () => {
  expect(withoutSecrets('sbatch --export=ALL,API_KEY=a,b-c,N=1 job.sh', '--export')).toEqual({
    line: 'sbatch --export=ALL,API_KEY,N=1 job.sh',
    withheld: ['API_KEY'],
  });
});
