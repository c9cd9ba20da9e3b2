// Run as: main FOLDER FLAVOUR COMMAND ARGUMENTS…
import { openCluster, Refusal } from './cluster';
import { serveListings } from './lister';
import { lsfCommands } from './lsf';
import { pbsCommands } from './pbs';

const [folder, flavour, command, ...args] = process.argv.slice(2);
const cluster = await openCluster(folder);
const commands = (['pbs', 'torque'].includes(flavour) ? pbsCommands : lsfCommands)(cluster, flavour);

async function run(name, words) {
  try {
    const output = await commands[name](words);
    return { code: 0, output: output ? `${output}\n` : '', errors: '' };
  } catch (error) {
    if (!(error instanceof Refusal)) throw error;
    return { code: error.code, output: '', errors: `${error.message}\n` };
  }
}

if (command === 'lister') serveListings(folder, run);
else {
  const { code, output, errors } = await run(command, args);
  process.stdout.write(output);
  process.stderr.write(errors);
  process.exitCode = code;
}
