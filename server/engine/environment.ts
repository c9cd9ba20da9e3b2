/** All that the engine has of the world outside. The simulation passes in its own. */
import { readConfig } from '../formats/config-file';
import type { ClusterConfig } from '../model/cluster/config';
import { schedulerNames } from '../schedulers';
import { openDatabase } from '../store/database-file';
import { type Clock, systemClock } from '../system/clock';
import type { Home } from '../system/paths';
import type { Database } from '../system/sqlite';
import { type Remote, reach } from './clusters/remote';
import { type Receivers, realReceivers } from './messages/receivers';
import { type Disk, localDisk } from './outputs/disk';

export interface Environment {
  home: Home;
  clock: Clock;
  openDatabase: () => Database;
  readConfig: () => ClusterConfig[];
  /** `onChange` is called when the connection comes or goes. */
  reach: (config: ClusterConfig, onChange: () => void) => Remote;
  disk: Disk;
  /** Without them, no message is sent. */
  receivers?: Receivers;
}

export const realEnvironment = (home: Home): Environment => ({
  home,
  clock: systemClock,
  openDatabase: () => openDatabase(home.database),
  readConfig: () => readConfig(home, schedulerNames),
  reach: (config, onChange) => reach(config, home, onChange),
  disk: localDisk,
  receivers: realReceivers(home),
});
