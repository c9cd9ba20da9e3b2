/** Where the cards of steps and the arrows between them go: in columns if those fit, and else one below the other. */
import { sum } from '@/server/model/lists';

export interface GraphNode {
  name: string;
  /** These come before it in the list of nodes. */
  after: readonly string[];
  isMerge: boolean;
}

interface Point {
  x: number;
  y: number;
}

export interface Box {
  left: number;
  top: number;
  width: number;
  height: number;
}

export interface Arrow {
  from: string;
  to: string;
  points: Point[];
}

export interface GraphLayout {
  isStacked: boolean;
  width: number;
  height: number;
  boxes: Map<string, Box>;
  arrows: Arrow[];
}

const cardHeight = 66;
const mergeHeight = 46;
const minCardWidth = 148;
const maxCardWidth = 300;
/** Of a card's width. */
const mergeShare = 0.7;
const columnGap = 32;
const rowGap = 8;
const maxCardsPerColumn = 4;

/** Waiting for a merge is waiting for its step too, which needs no second arrow. */
function withoutImplied(nodes: readonly GraphNode[]): GraphNode[] {
  const merged = (name: string) => nodes.find((node) => node.name === name && node.isMerge)?.after ?? [];
  return nodes.map((node) => {
    const implied = node.after.flatMap(merged);
    return { ...node, after: node.after.filter((name) => !implied.includes(name)) };
  });
}

/** A place in a column: for a card, or for an arrow that passes. */
interface Slot {
  node?: GraphNode;
  earlier: Slot[];
  column: number;
  height: number;
  /** Of its middle, from the middle of the graph. */
  y: number;
}

function slotsOf(nodes: readonly GraphNode[]): Slot[] {
  const slots: Slot[] = [];
  const passOn = (slot: Slot, column: number): Slot => {
    if (slot.column === column) return slot;
    const passage = { earlier: [slot], column: slot.column + 1, height: 4, y: 0 };
    slots.push(passage);
    return passOn(passage, column);
  };
  for (const node of nodes) {
    const inputs = slots.filter((slot) => slot.node && node.after.includes(slot.node.name));
    const column = Math.max(-1, ...inputs.map((slot) => slot.column)) + 1;
    const earlier = inputs.map((slot) => passOn(slot, column - 1));
    slots.push({ node, earlier, column, height: node.isMerge ? mergeHeight : cardHeight, y: 0 });
  }
  return slots;
}

/** Each slot lies as near as it can to level with what leads to it, so that few arrows cross. */
function stackColumn(slots: Slot[]): void {
  const wanted = ({ earlier }: Slot) => sum(earlier.map(({ y }) => y)) / (earlier.length || 1);
  let bottom = -Infinity;
  for (const slot of slots.toSorted((a, b) => wanted(a) - wanted(b))) {
    slot.y = Math.max(wanted(slot), bottom + rowGap + slot.height / 2);
    bottom = slot.y + slot.height / 2;
  }
  const drift = sum(slots.map((slot) => slot.y - wanted(slot))) / slots.length;
  for (const slot of slots) slot.y -= drift;
}

function inColumns(nodes: readonly GraphNode[], width: number, room: number): GraphLayout | null {
  const slots = slotsOf(nodes);
  const count = Math.max(...slots.map(({ column }) => column)) + 1;
  const columns = Array.from({ length: count }, (_, i) => slots.filter(({ column }) => column === i));
  const shares = columns.map((column) => (column.some(({ node }) => node && !node.isMerge) ? 1 : mergeShare));
  const cardWidthIn = (all: number) => Math.floor((all - (count - 1) * columnGap) / sum(shares));
  const isTall = columns.some((column) => column.filter(({ node }) => node).length > maxCardsPerColumn);
  if (isTall || cardWidthIn(room) < minCardWidth) return null;

  columns.forEach(stackColumn);
  const cardWidth = Math.max(minCardWidth, Math.min(maxCardWidth, cardWidthIn(width)));
  const leftOf = (column: number) => sum(shares.slice(0, column)) * cardWidth + column * columnGap;
  const top = Math.min(...slots.map(({ y, height }) => y - height / 2));
  const boxOf = ({ column, y, height }: Slot): Box => ({
    left: leftOf(column),
    top: y - height / 2 - top,
    width: (shares[column] ?? 1) * cardWidth,
    height,
  });
  const entryOf = (slot: Slot) => ({ x: leftOf(slot.column), y: slot.y - top });
  const exitOf = (slot: Slot) => ({ x: leftOf(slot.column + 1) - columnGap, y: slot.y - top });
  const wayOut = (slot: Slot): Omit<Arrow, 'to'> => {
    const [before] = slot.earlier;
    if (slot.node || !before) return { from: slot.node?.name ?? '', points: [exitOf(slot)] };
    const { from, points } = wayOut(before);
    return { from, points: [...points, entryOf(slot), exitOf(slot)] };
  };
  const cards = slots.flatMap((slot) => (slot.node ? { slot, name: slot.node.name } : []));
  return {
    isStacked: false,
    width: leftOf(count) - columnGap,
    height: Math.max(...slots.map(({ y, height }) => y + height / 2)) - top,
    boxes: new Map(cards.map(({ slot, name }) => [name, boxOf(slot)])),
    arrows: cards.flatMap(({ slot, name }) =>
      slot.earlier.map(wayOut).map(({ from, points }) => ({ from, to: name, points: [...points, entryOf(slot)] })),
    ),
  };
}

const stackedHeight = 42;
const stackedMergeHeight = 30;
const stackedGap = 13;
const railPitch = 7;
const railInset = 14;

/** An arrow to the next card goes straight down. The others run on rails to the left, one for each card that they leave. */
function stacked(nodes: readonly GraphNode[], width: number): GraphLayout {
  const rowOf = (name: string) => nodes.findIndex((node) => node.name === name);
  const lastRows: number[] = [];
  const rails = nodes.map(({ name }, row) => {
    const lastRow = nodes.findLastIndex(({ after }) => after.includes(name));
    if (lastRow <= row + 1) return 0;
    const free = lastRows.findIndex((last) => last <= row);
    const rail = free < 0 ? lastRows.length : free;
    lastRows[rail] = lastRow;
    return rail;
  });
  const left = lastRows.length > 0 ? railInset + (lastRows.length - 1) * railPitch + 1 : 0;
  const heights = nodes.map(({ isMerge }) => (isMerge ? stackedMergeHeight : stackedHeight));
  const topOf = (row: number) => sum(heights.slice(0, row)) + row * stackedGap;
  const within = (row: number, share: number) => topOf(row) + Math.round(share * (heights[row] ?? 0));
  const wayBetween = (from: number, to: number): Point[] => {
    if (to === from + 1) return [within(from, 1), topOf(to)].map((y) => ({ x: left + 18, y }));
    const rail = left - railInset - (rails[from] ?? 0) * railPitch;
    const exit = within(from, 0.7);
    const entry = within(to, 0.3);
    return [
      { x: left, y: exit },
      { x: rail, y: exit },
      { x: rail, y: entry },
      { x: left, y: entry },
    ];
  };
  return {
    isStacked: true,
    width,
    height: topOf(nodes.length) - stackedGap,
    boxes: new Map(
      nodes.map(({ name }, row) => [name, { left, top: topOf(row), width: width - left, height: heights[row] ?? 0 }]),
    ),
    arrows: nodes.flatMap(({ name, after }, row) =>
      after.map((from) => ({ from, to: name, points: wayBetween(rowOf(from), row) })),
    ),
  };
}

/** `room` decides between the two forms. Where it is more than `width`, the columns may have to scroll. */
export function layOutGraph(all: readonly GraphNode[], width: number, room = width): GraphLayout {
  const nodes = withoutImplied(all);
  return inColumns(nodes, width, room) ?? stacked(nodes, width);
}
