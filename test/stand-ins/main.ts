// Run as: main FOLDER FLAVOUR COMMAND ARGUMENTS…
import { openCluster, Refusal } from './cluster';
import { lsfCommands } from './lsf';
import { pbsCommands } from './pbs';

const [folder, flavour, command, ...args] = process.argv.slice(2);
const commands = (['pbs', 'torque'].includes(flavour) ? pbsCommands : lsfCommands)(await openCluster(folder), flavour);
try {
  const output = await commands[command](args);
  if (output) console.log(output);
} catch (error) {
  if (!(error instanceof Refusal)) throw error;
  console.error(error.message);
  process.exitCode = error.code;
}
