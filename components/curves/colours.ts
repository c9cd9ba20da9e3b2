/** Colouring lines by one of the run's axes or columns. */
import { type Axis, axisLabel, membersOf, type PlainAxis } from '@/server/model/run/axes';
import { briefLabel } from '@/server/model/run/brief';
import { positionAlong, type VaryingAxis, varyingAxes } from '@/server/model/run/coordinates';

export interface Colouring {
  name: string;
  colourOf: (chunk: number) => string;
  /** In their order. */
  values: { label: string; colour: string }[];
}

/** From violet through teal to amber, growing lighter. It shows on both themes, and leaves magenta to what is not finite. */
const colourAt = (share: number) => `oklch(${0.54 + 0.19 * share} 0.15 ${305 - 235 * share})`;

const maxLabelLength = 24;

export const colourChoices = (axes: readonly Axis[]) =>
  varyingAxes(axes).flatMap((along) => membersOf(along.axis).map((member) => ({ along, member })));

export function colouringBy({ along, member }: { along: VaryingAxis; member: PlainAxis }): Colouring {
  const labels = Array.from({ length: along.length }, (_, position) => axisLabel(member, position));
  // A column of a table repeats its values. Numbers go by their size, and words as the run file lists them.
  const distinct = [...new Map(labels.map((label, position) => [label, position]))];
  if (labels.every((label) => !Number.isNaN(Number(label)))) distinct.sort(([a], [b]) => Number(a) - Number(b));
  const colours = new Map(distinct.map(([label], rank) => [label, colourAt(rank / Math.max(1, distinct.length - 1))]));
  const colourOfLabel = (label = '') => colours.get(label) ?? colourAt(0);
  return {
    name: member.name,
    colourOf: (chunk) => colourOfLabel(labels[positionAlong(along, chunk)]),
    values: distinct.map(([label, position]) => ({
      get label() {
        return briefLabel(member, position, maxLabelLength);
      },
      colour: colourOfLabel(label),
    })),
  };
}

export const oneColour: Colouring = { name: '', colourOf: () => colourAt(0.2), values: [] };
