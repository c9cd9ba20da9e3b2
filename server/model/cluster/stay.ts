/** What a job held and used, from one start to its end. A job that is requeued has several such stays. */
export interface Stay {
  startedAt: number;
  /** As the scheduler allocated them, which may be more than was asked for. */
  cores: number | null;
  gpus: number | null;
  nodes: number | null;
  /** For how long the scheduler counts it. Null while it lasts. */
  seconds: number | null;
  cpuSeconds: number | null;
  /** The scheduler will add nothing to it. */
  isFinal: boolean;
}

export interface Stays {
  /** Left out unless it has started. */
  stay?: Stay;
  /** Before it was requeued, oldest first. */
  earlierStays?: Stay[];
}

/** No job has no cores or takes no CPU time, so such a zero means that the site does not measure it. */
export function stayFrom(startedAt: number | null, told: Partial<Omit<Stay, 'startedAt'>>): Pick<Stays, 'stay'> {
  if (startedAt === null) return {};
  const { cores, gpus = null, nodes, seconds = null, cpuSeconds, isFinal = false } = told;
  return {
    stay: {
      startedAt,
      gpus,
      seconds,
      isFinal,
      cores: cores || null,
      nodes: nodes || null,
      cpuSeconds: cpuSeconds || null,
    },
  };
}

/** Oldest first. */
export const staysOf = ({ stay, earlierStays = [] }: Stays) => (stay ? [...earlierStays, stay] : earlierStays);

/** Of two records of one job, in the order in which accounting wrote them. */
export function staysOfRecords(first: Stays | undefined, next: Stays): Stays {
  const { stay } = next;
  const before = [...staysOf(first ?? {}), ...(next.earlierStays ?? [])];
  // Grid Engine may write a record for the job's part on each further node, which lies within the job's own.
  const within = before.filter(({ startedAt }) => stay && startedAt >= stay.startedAt);
  const earlierStays = before.filter((one) => !within.includes(one));
  const cpuSeconds = within.reduce((all, part) => all + (part.cpuSeconds ?? 0), stay?.cpuSeconds ?? 0) || null;
  return { ...(stay && { stay: { ...stay, cpuSeconds } }), ...(earlierStays.length > 0 && { earlierStays }) };
}

/** LSF's listing gives a start to the minute, and its history to the second. */
const sameStartMs = 60_000;

const isOver = ({ seconds }: Stay) => seconds !== null;

/** Of one stay. A listing does not take back what accounting has said. */
function bestOf(known: Stay, seen: Stay): Stay {
  const [best, other] = known.isFinal && !seen.isFinal ? [known, seen] : [seen, known];
  return {
    ...best,
    cores: best.cores ?? other.cores,
    gpus: best.gpus ?? other.gpus,
    nodes: best.nodes ?? other.nodes,
    cpuSeconds: best.cpuSeconds ?? other.cpuSeconds,
  };
}

/** Adds what has been seen to what was known. `wasRequeued`: the job's state shows that, since it was last seen. */
export function staysAfter(known: Stays, seen: Stays, wasRequeued: boolean): Stays {
  const last = known.stay;
  const recorded = seen.earlierStays ?? [];
  const isSameStart = last?.startedAt === seen.stay?.startedAt;
  const hasStartedLater = last && seen.stay && isOver(last) && seen.stay.startedAt > last.startedAt + sameStartMs;
  const isRecorded = recorded.some(({ startedAt }) => startedAt === last?.startedAt);
  const isPast = last && !isSameStart && (wasRequeued || hasStartedLater || isRecorded);
  const stay = last && seen.stay && !isPast ? bestOf(last, seen.stay) : (seen.stay ?? (isPast ? undefined : last));
  // Accounting's records take the place of the stays that a listing showed to begin, and never to end.
  const kept = [...(known.earlierStays ?? []), ...(isPast ? [last] : [])].filter(
    (one) => isOver(one) || recorded.length === 0,
  );
  const byStart = new Map([...kept, ...recorded].map((one) => [one.startedAt, one]));
  if (stay) byStart.delete(stay.startedAt);
  const earlierStays = [...byStart.values()].sort((a, b) => a.startedAt - b.startedAt);
  return { ...(stay && { stay }), ...(earlierStays.length > 0 && { earlierStays }) };
}
