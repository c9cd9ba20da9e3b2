/** The reports of the E3SM-IO benchmark, in all three layouts. Lines are matched by label, and each may be absent. */
import { sum } from '../model/lists';
import { mebibyte } from '../model/units';

/** Over the ranks. Older layouts print no minimum. */
interface Extremes {
  min: number | null;
  max: number;
}

/** One output file. */
interface Block {
  file: string;
  seconds: Record<string, Extremes>;
  mebibytes: number | null;
  requests: number | null;
  flushes: number | null;
  /** MiB/s, from open to close. */
  bandwidth: number | null;
}

const labels = {
  prepare: 'I/O preparing',
  open: 'file open/create',
  define: 'define variables',
  openAndDefine: 'open \\+ metadata define',
  post: '(?:posting \\w+ requests|ncmpi_iput_varn)',
  flush: '(?:\\w+ flushing|ncmpi_wait_all)',
  write: 'ncmpi_put_vard',
  close: 'close',
  endToEnd: '(?:TOTAL|end-to-end time)',
};

export const e3smPhases = Object.keys(labels).filter((name) => name !== 'endToEnd');

export function parseE3smIo(log: string): Block[] {
  const text = `\n${log}`.replace(/[ \t]+/g, ' ');
  const parts = text.split(/^(?= ?History (?:(?:output|input) file|output subfile names) =)/m).slice(1);
  return parts.flatMap((part) => {
    const figure = (pattern: string) => {
      const found = new RegExp(`^ ?${pattern} = ([\\d.]+)`, 'm').exec(part)?.[1];
      return found === undefined ? null : Number(found);
    };
    const seconds = Object.entries(labels).flatMap(([name, label]): [string, Extremes][] => {
      const [, first, second] =
        new RegExp(`^ ?(?:Max )?(?:Time of )?${label} (?:min/max )?= ([\\d.]+)(?: / ([\\d.]+))?`, 'm').exec(part) ?? [];
      return first ? [[name, { min: second ? Number(first) : null, max: Number(second ?? first) }]] : [];
    });
    if (seconds.length === 0) return [];
    return {
      file: /= (.*)/.exec(part)?.[1]?.trim() ?? '',
      seconds: Object.fromEntries(seconds),
      mebibytes: figure('Total (?:write|read) amount'),
      requests: figure('Total no\\. noncontiguous requests'),
      flushes: figure('No\\. I/O flush calls'),
      bandwidth: figure('I/O bandwidth (?:in MiB/sec )?\\(open-to-close\\)'),
    };
  });
}

const tidy = (value: number) => Number(value.toFixed(4));

/** A chunk's figures are the maxima over ranks, summed over its files. Each file's own follow, named as `detailOf` reads them. */
export function e3smFigures(blocks: readonly Block[]) {
  const total = (of: (block: Block) => number | null | undefined) => {
    const known = blocks.flatMap((block) => of(block) ?? []);
    return known.length > 0 ? tidy(sum(known)) : null;
  };
  const known = (figures: [string, number | null][]) =>
    Object.fromEntries(figures.filter((entry): entry is [string, number] => entry[1] !== null));
  const seconds = total((block) => block.seconds.endToEnd?.max);
  const mebibytes = total((block) => block.mebibytes);
  const bandwidth =
    blocks.length === 1 ? (blocks[0]?.bandwidth ?? null) : seconds && mebibytes && tidy(mebibytes / seconds);
  const details = blocks.flatMap((block, i) => {
    const prefix = `${i + 1} ${block.file.split('/').at(-1)}/`;
    const times = Object.entries(block.seconds).flatMap(([name, { min, max }]): [string, number | null][] => [
      [`${name} min`, min],
      [`${name} max`, max],
    ]);
    const own: [string, number | null][] = [
      ...times,
      ['MiB', block.mebibytes],
      ['requests', block.requests],
      ['flushes', block.flushes],
      ['MiB per s', block.bandwidth],
    ];
    return own.map(([name, value]): [string, number | null] => [prefix + name, value]);
  });
  return {
    phases: known(e3smPhases.map((name) => [name, total((block) => block.seconds[name]?.max)])),
    metrics: known([
      ['endToEnd (s)', seconds],
      ['bytes', mebibytes && Math.round(mebibytes * mebibyte)],
      ['requests', total((block) => block.requests)],
      ['flushes', total((block) => block.flushes)],
      ['bandwidth (MiB/s)', bandwidth],
      ...details,
    ]),
  };
}
