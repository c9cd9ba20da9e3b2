/** Every command, with its arguments and flags. */
import { Command, InvalidArgumentError, Option } from 'commander';
import { badInput } from '../model/errors';
import { causes } from '../model/attempt/states';
import { didYouMean } from '../model/text';
import { parseDuration } from '../model/units';
import { packageVersion } from '../system/paths';
import { type ActFlags, act, throttle } from './act';
import { adopt } from './adopt';
import { collect } from './collect';
import { connect } from './connect';
import { doctor } from './doctor';
import { examples, examplesHelp, firstExamples } from './examples';
import { jobs } from './jobs';
import { logs } from './logs';
import { metrics } from './metrics';
import { notify } from './notify';
import { profile } from './profile';
import { clean, remove } from './remove';
import { writeReport } from './report';
import { resume } from './resume';
import { schema } from './schema';
import { type ServeFlags, serve } from './serve';
import { status } from './status';
import { stop } from './stop';
import { submit } from './submit';
import { url } from './url';
import { wait } from './wait';

const wholeNumber = (most: number) => (text: string) => {
  if (/^\d+$/.test(text) && Number(text) <= most) return Number(text);
  throw new InvalidArgumentError(`Give a whole number up to ${most}.`);
};

function knownCause(text: string): string {
  if (causes.some((cause) => cause === text)) return text;
  throw new InvalidArgumentError(`There is no such cause.${didYouMean(text, causes)} They are: ${causes.join(', ')}.`);
}

export const program = new Command('chunkwatch')
  .description('Watch, kill and resume chunked computations on a cluster.')
  .version(packageVersion())
  .exitOverride();

const serving = (command: Command) =>
  command
    .option('--port <number>', 'default 7420 or the next free one; 0 picks any', wholeNumber(65_535))
    .option('--no-open', 'do not open a browser');

const reporting = (name: string, description: string) =>
  program.command(name).description(description).option('--json', 'print one JSON value');

const aboutRun = (name: string, description: string) =>
  reporting(name, description).argument(
    '<run>',
    "a run's id, or a name for the newest run of that name; RUN/STEP for one step",
  );

const where = () =>
  new Option('--where <name=value>', 'chunks by an axis or a column, as in sample=C01; may be repeated').argParser(
    (condition, earlier?: string[]) => [...(earlier ?? []), condition],
  );

const aboutChunks = (name: string, description: string) =>
  aboutRun(name, description).option('--only <chunks>', 'as in 1-4,7').addOption(where());

const acting = (action: Parameters<typeof act>[0], description: string) =>
  aboutChunks(action, description).action((run: string, flags: ActFlags) => act(action, run, flags));

serving(program.command('serve', { isDefault: true }).description('serve the dashboard and print its address'))
  .addOption(new Option('--background').hideHelp())
  .action((flags: ServeFlags) => serve(flags, false));
serving(program.command('demo').description('serve the dashboard, with an example run on this machine')).action(
  (flags: ServeFlags) => serve(flags, true),
);
reporting('url', 'print a fresh address of the dashboard').action(url);
reporting('stop', 'stop the server; jobs go on').action(stop);
reporting('connect', 'add a cluster, find its scheduler and open its jobs; or log in to a known one again')
  .argument('<host>', "[USER@]HOST, an alias from ~/.ssh/config, or a cluster's name")
  .option('--name <name>', 'what to call the cluster')
  .option('--port <number>', 'of its sshd', wholeNumber(65_535))
  .option('--no-open', 'do not open a browser')
  .action(connect);
reporting('doctor', "check a cluster's login, scheduler, accounting, work folder and clock")
  .argument('<cluster>')
  .option('--job', 'send one tiny job instead, and report what only a node can show')
  .action(doctor);
reporting('notify', 'show where messages go, and what became of the latest')
  .option('--test', 'send a test message on each channel')
  .option('--run <run>', "with --test: by that run's settings")
  .option('--cluster <name>', 'with --test: that the mail goes through')
  .action(notify);
reporting('jobs', 'list your jobs, whoever submitted them').option('--cluster <name>', 'default all').action(jobs);
reporting('adopt', 'watch a run that exists already')
  .argument('[path]', 'its folder on the cluster, a folder of runs, or a saved startR_exec')
  .option('--jobs <pattern>', "your own jobs, by name as in 'sim_*', or by an array's id")
  .option('--since <duration>', 'how far to look back; default 2d')
  .option('--cluster <name>')
  .action(adopt);
reporting('submit', 'start a run')
  .argument('[file]', 'a run file, or a batch script; CLUSTER:PATH for a script that lies on a cluster')
  .argument('[args...]', "after --: the script's arguments")
  .option('--lines <file>', 'a list of commands, one to a line, in place of the file')
  .option('--cluster <name>', "in place of the file's")
  .option('--only <chunks>', 'a trial, as in 1-3: the other chunks start held')
  .addOption(where())
  .option('--after <run>', 'wait until that run is done')
  .option('--dry-run', 'print the plan and the job script, and submit nothing')
  .option('--wait', 'wait until the run is over')
  .optionsGroup('For a script or a list, in place of its directives:')
  .option('--directory <folder>', 'where it runs, on the cluster')
  .option('--name <name>', 'of the run')
  .option('--array <tasks>', 'as in 1-100%10')
  .option('--memory <size>', 'as in 4G')
  .option('--time <duration>', 'as in 1h')
  .option('--cores <number>', 'for each job', wholeNumber(999_999))
  .option('--queue <name>')
  .option('--max-running <jobs>', 'how many at once', wholeNumber(1_000_000))
  .option('--group-by <chunks>', 'how many share a job', wholeNumber(1_000_000))
  .action(submit);
reporting('schema', "print the line that gives an editor the run file's JSON Schema").action(schema);
reporting('status', 'show all runs, or one')
  .argument('[run]')
  .option('--chunks', 'list its chunks too')
  .addOption(new Option('--csv', 'its chunks with their phases and metrics, as a table').conflicts('json'))
  .addOption(where())
  .action(status);
aboutRun('wait', 'show progress until a run is over')
  .option('--timeout <duration>', 'as in 2h', parseDuration)
  .action(wait);
aboutRun('logs', "print a chunk's output")
  .argument('[chunk...]', 'its values, as in sample=C01 lane=2, or its number, from 1')
  .addOption(where())
  .option('--follow', 'go on until the chunk ends')
  .option('--attempt <number>', 'default the latest', wholeNumber(1_000_000))
  .action(logs);
aboutChunks('metrics', 'print every value that the chunks have given, as JSON')
  .addOption(new Option('--csv', 'as a table').conflicts('json'))
  .option('--name <metric>', 'only this one')
  .action(metrics);
acting('kill', 'kill chunks');
acting('hold', 'hold the chunks that have not started');
acting('release', 'release what is held or suspended, and run nothing again');
aboutChunks('resume', 'release what is held or suspended, and resubmit what failed or was killed')
  .argument('[args...]', "after --: the script's arguments, in place of the captured ones")
  .option('--memory <size>', 'as in 8G')
  .option('--time <duration>', 'as in 2h')
  .addOption(new Option('--cause <cause>', 'only the chunks that failed of this').choices(causes).argParser(knownCause))
  .option('--unfinished', 'also kill and restart live chunks')
  .option('--redo', 'also run done chunks again, whose outputs and keep files are then replaced')
  .option('--update [file]', 'first take a corrected run file, with its uploads and further values, rows or files')
  .option('--revert', 'with --update: take the file even if that undoes a correction made in the page')
  .option('--dry-run', 'say what would run again, and change nothing')
  .optionsGroup('For jobs that were submitted by hand:')
  .option('--yes', 'send the command that is shown, without asking')
  .option('--script <path>', 'in place of the captured script; a file here, or else on the cluster')
  .action(resume);
aboutChunks('skip', 'end chunks and leave them out, until a resume names them; it needs --only or --where')
  .option('--dry-run', 'say what would run again without them, and change nothing')
  .action((run: string, flags: ActFlags) => act('skip', run, flags));
acting('done', 'mark chunks done by hand; it needs --only or --where');
aboutRun('throttle', "change a run's maxRunning").argument('<jobs>', 'how many at once, or "off"').action(throttle);
aboutRun('collect', 'wait for a run, and fetch and merge its outputs')
  .option('--out <folder>', 'where the results go')
  .option('--no-wait', 'exit with 3 if the run has not finished')
  .option('--partial', 'fill the places of missing chunks with the missing value')
  .option('--remove', 'then delete the chunks on both sides')
  .option('--replace', "overwrite what is there: another run's result, or one that holds more")
  .addOption(
    new Option('--cancel', 'take back a collect that still waits').conflicts(['out', 'partial', 'remove', 'replace']),
  )
  .action(collect);
aboutRun('remove', 'forget a run')
  .option('--files', 'also delete its folder and its fetched chunks, collected or not')
  .option('--discard', 'with --files: even if that takes the last copy of a result or a keep file')
  .action(remove);
reporting('clean', 'list, and then delete, the folders of old collected runs')
  .option('--older-than <duration>', 'since they were collected', '7d')
  .option('--yes', 'do not ask')
  .action(clean);
aboutRun('profile', 'show the time per phase').action(profile);
aboutRun('report', 'write one HTML file about a run, which opens with no server and no network')
  .option('--out <file>', 'default NAME-ID-report.html; only an earlier report is replaced')
  .action(writeReport);

program.addHelpText(
  'after',
  `${examplesHelp(firstExamples)}\n\nEach command has more, as in "chunkwatch submit --help".`,
);
for (const command of program.commands) command.addHelpText('after', examplesHelp(examples[command.name()] ?? []));

/** Commander would give a mistyped name to the default command, and complain of the flags after it. */
export function checkCommandName([first, second]: readonly string[]): void {
  const word = first === 'help' ? second : first;
  const names = [...program.commands.map((command) => command.name()), 'help'];
  if (word === undefined || word.startsWith('-') || names.includes(word)) return;
  throw badInput(`there is no command "${word}".${didYouMean(word, names) || ' See "chunkwatch --help".'}`);
}
