/** The ways to one cluster's scheduler and files. */
import { fetchFiles, type Problem, type Transfer } from '../../collect/fetch';
import { type GrowingFiles, growingFiles } from '../../hosts/growing-files';
import { Host } from '../../hosts/host';
import { connectOverSsh } from '../../hosts/ssh';
import { linkToThisMachine } from '../../hosts/this-machine';
import type { ClusterConfig } from '../../model/cluster/config';
import { groupBy } from '../../model/lists';
import { quotePath } from '../../model/text';
import { type Opened, openScheduler } from '../../schedulers';
import type { Exec } from '../../schedulers/scheduler';
import { remoteRelay } from '../../relay';
import type { RelayFolder } from '../../relay/relay-folder';
import { enter } from '../../sources/native/layout';
import { remoteFolder } from '../../sources/native/remote-folder';
import type { RunFolder } from '../../sources/native/run-folder';
import type { Home } from '../../system/paths';

export interface Remote {
  host: Host;
  /** This machine, for the part of an adopted run that lies on it. It starts when first asked. */
  here: Host;
  openScheduler(exec: Exec): Promise<Opened>;
  /** Makes the folder that holds the runs, and gives its absolute path. */
  workFolder(): Promise<string>;
  runFolder(path: string): RunFolder;
  /** The logs and metrics in a run's folder. */
  growingFiles(path: string): GrowingFiles;
  /** By the folder of a whole. */
  relayFolder(path: string): RelayFolder;
  /** Gives what is wrong with each file that did not arrive. */
  fetch(files: readonly Transfer[]): Promise<Map<Transfer, Problem>>;
}

export function reach(config: ClusterConfig, home: Home, onChange: () => void): Remote {
  const { ssh, setup } = config;
  const thisMachine = () => Promise.resolve(linkToThisMachine());
  const host = new Host((ask) => (ssh ? connectOverSsh(ssh, ask) : thisMachine()), setup, onChange);
  const here = new Host(thisMachine, '');
  return {
    host,
    here,
    openScheduler: (exec) => openScheduler(exec, config, home),
    async workFolder() {
      const workdir = quotePath(config.workdir);
      const { stdout } = await host.must(`mkdir -p -- ${workdir} && cd -- ${workdir} && pwd`);
      return stdout.toString().replace(/\/?\n$/, '');
    },
    runFolder: (path) => remoteFolder(host, path),
    growingFiles: (path) => growingFiles(host, enter(path)),
    relayFolder: (path) => remoteRelay(host, path),
    async fetch(files) {
      const problems = new Map<Transfer, Problem>();
      for (const [isHere, group] of groupBy(files, ({ place }) => place?.isHere === true)) {
        for (const [file, problem] of await fetchFiles(isHere ? here : host, group)) problems.set(file, problem);
      }
      return problems;
    },
  };
}
