/** The suite's ecFlow server, through `ecflow_client` on the machine that holds the suite. */
import type { Host } from '../../hosts/host';
import { batches } from '../../model/lists';
import { oneLine, quote } from '../../model/text';
import { systemClock } from '../../system/clock';
import { Mirror } from '../mirror';
import type { SourceContext } from '../source';
import type { Suite } from './suite';

export interface TaskState {
  state: string;
  tries: number;
  /** The paths of the suspended nodes among it and those above it. */
  heldBy: string[];
}

/** From `--get_state`, by the tasks' paths. */
export function parseStates(output: string): Map<string, TaskState> {
  const tasks = new Map<string, TaskState>();
  const above: { path: string; heldBy: string[] }[] = [];
  for (const [, kind, name = '', rest = ''] of output.matchAll(/^ *(suite|family|task|endfamily)\b *(\S*)(.*)$/gm)) {
    const parent = above.at(-1) ?? { path: '', heldBy: [] };
    const path = `${parent.path}/${name}`;
    const heldBy = rest.includes('suspended:1') ? [...parent.heldBy, path] : parent.heldBy;
    if (kind === 'endfamily') above.pop();
    else if (kind !== 'task') above.push({ path, heldBy });
    else {
      const state = / state:(\w+)/.exec(rest)?.[1] ?? 'unknown';
      tasks.set(path, { state, heldBy, tries: Number(/ try:(\d+)/.exec(rest)?.[1] ?? 0) });
    }
  }
  return tasks;
}

// The nodes' lines, as records for a mirror. These come back in no order, so each has its number.
const numberedNodes = `LC_ALL=C awk '$1 ~ /^(suite|family|task|endfamily)$/ { gsub(/[^ -~]/, ""); print ++n, $0, "//" }'`;

function statesIn(records: string): ReadonlyMap<string, TaskState> {
  const lines: string[] = [];
  for (const [, number, line = ''] of records.matchAll(/^(\d+) (.*) \/\/$/gm)) lines[Number(number)] = line;
  return parseStates(lines.join('\n'));
}

const mirrors = new WeakMap<SourceContext, Mirror<ReadonlyMap<string, TaskState>>>();
const startRPort = '5678';
const timeLimit = { seconds: 20, of: 'ecflow_client' };
const failures = new WeakMap<SourceContext, { until: number; why: string }>();

export class EcFlow {
  tasks: ReadonlyMap<string, TaskState> = new Map();

  private constructor(
    private readonly host: Host,
    private readonly client: string,
  ) {}

  /** The server with its present states, or else why it cannot be used. */
  static async reach(suite: Suite, context: SourceContext): Promise<EcFlow | string> {
    const { ecflow, pollMs } = context.config;
    if (suite.isForeign || suite.isMoved)
      return `it ${suite.isMoved ? 'has been moved or copied' : 'belongs to someone else'}`;
    if (ecflow === 'off') return 'config.yaml has "ecflow: off"';
    const failure = failures.get(context);
    if (failure && systemClock.steady() < failure.until) return failure.why;
    const [name, port] = ecflow?.split(':') ?? [suite.server.host, suite.server.port ?? startRPort];
    const client = `ecflow_client --host=${quote(name ?? '')} --port=${quote(port ?? '')}`;
    const server = new EcFlow(context.files.hostOf(suite.workstation ?? { isHere: true }), client);
    try {
      // Any other request to a server that is down takes ten seconds to fail.
      await server.call('--ping');
      const mirror = mirrors.get(context) ?? new Mirror(statesIn);
      mirrors.set(context, mirror);
      server.tasks = await mirror.read(
        `set -o pipefail; ${client} --get_state=/${suite.name} | ${numberedNodes}`,
        async (script) => Buffer.from(await server.run(script)),
      );
      if (server.tasks.size > 0) return server;
      throw new Error('it lacks this suite');
    } catch (error) {
      const why = `ecFlow at ${name}:${port} cannot be reached (${oneLine((error as Error).message).slice(0, 160)}). For another address, set "ecflow: HOST:PORT" for the cluster`;
      failures.set(context, { until: systemClock.steady() + pollMs, why });
      return why;
    }
  }

  async force(state: string, paths: readonly string[]): Promise<void> {
    // ecFlow would otherwise submit a task again as soon as it is aborted, even one that the user has just killed.
    if (state === 'aborted') await this.order('--alter add variable ECF_TRIES 0', paths);
    await this.order(`--force=${state}`, paths);
  }

  /** Lifts every suspension over these tasks, which outlasts a kill and a requeue. Other tasks that wait stay held. */
  async release(paths: readonly string[]): Promise<void> {
    const chosen = new Set(paths);
    const nodes = new Set(paths.flatMap((path) => this.tasks.get(path)?.heldBy ?? []));
    const others = [...this.tasks].flatMap(([path, { state, heldBy }]) =>
      state === 'queued' && !chosen.has(path) && heldBy.some((node) => nodes.has(node)) ? path : [],
    );
    await this.order('--suspend', others);
    await this.order('--resume', [...nodes]);
  }

  async order(words: string, paths: readonly string[]): Promise<void> {
    for (const batch of batches(paths, 300)) await this.call(`${words} ${batch.map(quote).join(' ')}`);
  }

  private call(words: string): Promise<string> {
    return this.run(`${this.client} ${words}`);
  }

  private async run(script: string): Promise<string> {
    const { code, stdout, stderr } = await this.host.runLoggedIn(script, timeLimit);
    if (code !== 0) throw new Error(code === 127 ? 'ecflow_client is not on the PATH' : stderr || `exit ${code}`);
    return stdout;
  }
}
