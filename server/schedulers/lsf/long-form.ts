/** The long form, in which `bjobs -l` and `bhist -l` give each job a block of text. */
import type { JobRef } from '../../model/cluster/job';
import { readBytes } from '../commands';
import type { Counting } from './directives';
import { unfold } from './values';

export interface Block extends JobRef {
  /** Its first line, and those that tell of its submission and of where it runs. */
  head: string;
  /** All but its first line. */
  body: string;
}

export const blockStart = /^(?=Job <\d)/m;

export function blocksOf(output: string): Block[] {
  return unfold(output)
    .split(blockStart)
    .flatMap((text) => {
      const [first, id, task] = /^Job <(\d+)(?:\[(\d+)\])?>.*/.exec(text) ?? [];
      if (!first || !id) return [];
      const body = text.slice(first.length);
      const places = body.match(/^.*(?:: Submitted|Execution CWD).*/gm) ?? [];
      return { id, task: task ? Number(task) : null, head: [first, ...places].join('\n'), body };
    });
}

/** As in `, Queue <normal>`. A value may hold `>` too, so it ends where the next field or the line does. */
export function fieldOf({ head }: Block, label: string): string | undefined {
  const at = head.indexOf(`, ${label} <`);
  const start = at < 0 && label === 'Queue' ? head.indexOf(', to Queue <') : at;
  if (start < 0) return undefined;
  return /<(.*?)>(?=, (?:[A-Z\d]|to )|;?$)/m.exec(head.slice(start))?.[1];
}

/** Limits stand side by side, each below its name. */
export function limitsOf({ body }: Block): { memoryBytes: number | null; minutes: number | null } {
  const below = (name: string) => {
    const [, names = '', values = ''] = new RegExp(`^([A-Z ]*\\b${name}\\b[A-Z ]*)\\n(.+)`, 'm').exec(body) ?? [];
    return values.match(/(?<!\S)[\d.]+(?: (?:min|[KMGT])\b)?/g)?.[names.trim().split(/ +/).indexOf(name)];
  };
  return { memoryBytes: readBytes(below('MEMLIMIT')), minutes: Number.parseFloat(below('RUNLIMIT') ?? '') || null };
}

/** `2` or `2,4`, as `-n` takes it. */
export const slotsIn = ({ head }: Block) =>
  /, (\d+(?:-\d+)?) (?:Processors Requested|Task\(s\))/.exec(head)?.[1]?.replace('-', ',');

/** Its limit, or else what it reserves. */
export function memoryAsked(block: Block, { reservationUnit, reservationPerCore }: Counting): number | null {
  const [, amount, unit] =
    /rusage\[[^\]]*\bmem ?= ?([\d.]+)([KMGT]?)/i.exec(fieldOf(block, 'Requested Resources') ?? '') ?? [];
  const reserved = (unit ? readBytes(`${amount}${unit}`) : Number(amount) * reservationUnit) ?? 0;
  const slots = reservationPerCore ? Number.parseInt(slotsIn(block) ?? '1', 10) : 1;
  return limitsOf(block).memoryBytes ?? (Math.round(reserved * slots) || null);
}
