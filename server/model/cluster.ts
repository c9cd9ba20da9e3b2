import type { Resources } from './run';

export interface SshTarget {
  /** `user@host`, or an alias. */
  destination: string;
  port: number | null;
  identityFile: string | null;
  knownHosts: string | null;
  /** In place of ~/.ssh/config. */
  configFile: string | null;
}

/** One cluster of config.yaml, with its defaults filled in. */
export interface ClusterConfig {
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
  parallelEnvironment: string | null;
  /** For the `local` scheduler: how many cores it hands out. */
  slots: number | null;
}
