/** What the engine needs of a whole's `relay` folder. docs/relay.md gives the protocol. */
import type { Baton, Kind } from '../model/relay/baton';
import type { RelayConfig } from '../model/cluster/config';
import type { NotifySettings } from '../model/notify/settings';
import type { JobArray } from '../model/run/job-array';
import type { Run } from '../model/run/run';
import type { Numbering } from '../model/run/task-numbers';
import type { RelayCommands } from '../schedulers/relay-commands';
import type { InputGroup, Staging } from '../sources/native/run-folder';

/** An array whose number, size and throttle are `marks`, for the relay to fill in. */
export interface Form {
  array: JobArray;
  script: Staging['script'];
  /** Bash that submits it. */
  submit: string;
}

export interface Forms {
  array: Form;
  /** For one task, where that is no array. */
  plain: Form | null;
  /** The most tasks. */
  size: number;
  numbering: Numbering | null;
}

export interface OwnJob {
  array: Pick<JobArray, 'name' | 'size' | 'plain' | 'throttle' | 'resources'>;
  lines: string[];
}

/** What stays the same from turn to turn. It is large, and so is written only when its key changes. */
export interface Plan {
  key: string;
  /** In the order of the baton's steps. `inputs` has the groups of each chunk of a later step. */
  steps: { run: Run; inputs: ReadonlyMap<number, readonly InputGroup[]> }[];
  commands: RelayCommands;
  jobs: Record<'relay' | 'timer' | 'mail', OwnJob>;
  setup: string;
  everyMs: RelayConfig['everyMs'];
  pollMs: number;
  leaseMs: number;
  fileLatencyMs: number;
  notify: Pick<NotifySettings, 'webhook' | 'mail'>;
}

/** What chunkwatch leaves for the relay. */
export interface Handover {
  planKey: string;
  baton: Baton;
  /** Its chunks and their retries ask for more different things than a turn holds. */
  lacksKinds: boolean;
  formsOf(kind: Kind): Forms;
}

export interface LatestTurn {
  /** 0 before the first. */
  number: number;
  /** How many tasks of each array may be running, by the folder of its step. */
  ceilings: { folder: string; array: number; ceiling: number }[];
  /** Why a relay could not submit. */
  trouble: string | null;
}

export interface RelayFolder {
  /** Renews the lease, or with 0 ends it. Once this has answered, the arrays of the latest turn are in their places. */
  look(run: Run, leaseMs: number): Promise<LatestTurn>;
  writePlan(plan: Plan): Promise<void>;
  /** Gives false if that turn was taken. With nothing to hand over, the relay is to stop. */
  takeTurn(run: Run, number: number, handover: Handover | null): Promise<boolean>;
  /** Brings the relay's own jobs in line with the latest turn. */
  tend(): Promise<void>;
  /** Settles who sends a message. */
  claim(key: string, channel: string): Promise<'mine' | 'sent' | 'busy'>;
}
