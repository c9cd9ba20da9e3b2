import type { Ceilings } from '../run/retry-policy';
import type { Resources } from '../run/run';

export interface SshTarget {
  /** `user@host`, or an alias. */
  destination: string;
  transport: 'auto' | 'ssh2' | 'openssh';
  port: number | null;
  identityFile: string | null;
  knownHosts: string | null;
  /** In place of ~/.ssh/config. */
  configFile: string | null;
}

export interface RelayConfig {
  /** Between two timers. Null has none, and a relay then runs only when jobs have ended. */
  everyMs: number | null;
  /** Of the relay's own jobs. */
  resources: Resources;
}

/** One cluster of config.yaml, with its defaults filled in. */
export interface ClusterConfig extends Ceilings {
  name: string;
  /** Null when the scheduler is on this machine. */
  ssh: SshTarget | null;
  scheduler: string;
  setup: string;
  workdir: string;
  pollMs: number;
  filePollMs: number;
  fileLatencyMs: number;
  /** Jobs of ours in the queue at once. */
  maxQueued: number;
  resources: Resources;
  /** A Liquid file on this machine, which replaces the resource lines of job scripts. */
  template: string | null;
  /** For LSF, where they cannot be detected: the bytes in a bare memory figure, and whether it counts per core. */
  memoryUnit: number | null;
  memoryPerCore: boolean | null;
  /** For Grid Engine. */
  parallelEnvironment: string | null;
  /** For the `local` scheduler: how many cores it hands out. */
  slots: number | null;
  /** Folders in which the user's new runs are adopted. */
  watch: string[];
  /** For startR: `off`, or `host:port` in place of the suite's own. */
  ecflow: string | null;
  /** The path of Node there, for `mergeTo`. Null looks for it on the PATH. */
  node: string | null;
  /** Null while it is off. */
  relay: RelayConfig | null;
}
