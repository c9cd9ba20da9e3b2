/** The local scheduler has no commands of its own, so a relay runs `command-main.ts`. */
import { mailScript } from '../../hosts/mail';
import { quote } from '../../model/text';
import { packageFile } from '../../system/paths';
import type { RelayCommands } from '../relay-commands';

/** A job's PATH may have no Node, or another one. */
export const commandOn = (folder: string, slots: number) =>
  `${[process.execPath, packageFile('dist', 'local-command.js'), folder].map(quote).join(' ')} ${slots}`;

export const relayBy = (command: string): RelayCommands => ({
  list: `${command} list`,
  endings: `${command} endings "$@"`,
  notices: [],
  submit: () => `${command} submit`,
  submitLater: () => `${command} later "$1"`,
  submitAfter: () => `${command} after "$@"`,
  mail: () => mailScript,
  cancel: `${command} cancel "$1"`,
  setThrottle: `${command} throttle "$1" "$2"`,
});
