import fc from 'fast-check';
import { describe, expect, it } from 'vitest';
import { type Box, type GraphNode, layOutGraph } from '../../../components/steps/layout';

const graph = (after: Record<string, string[]>): GraphNode[] =>
  Object.entries(after).map(([name, earlier]) => ({ name, after: earlier, isMerge: name.endsWith('.merge') }));

const overlap = (a: Box, b: Box) =>
  Math.min(a.left + a.width, b.left + b.width) - Math.max(a.left, b.left) > 0.01 &&
  Math.min(a.top + a.height, b.top + b.height) - Math.max(a.top, b.top) > 0.01;

const diamond = graph({ a: [], b: ['a'], c: ['a'], d: ['b', 'c'] });

describe('the graph of steps', () => {
  it('puts the branches of a diamond in one column, between its ends', () => {
    const { boxes, isStacked } = layOutGraph(diamond, 1000);
    const [a, b, c, d] = [...boxes.values()] as [Box, Box, Box, Box];
    expect(isStacked).toBe(false);
    expect(b.left).toBe(c.left);
    expect([a.left < b.left, c.left < d.left, a.top === d.top]).toEqual([true, true, true]);
  });

  it('stacks the cards on a phone, and keeps its columns when only a panel narrows it', () => {
    expect(layOutGraph(diamond, 340).isStacked).toBe(true);
    expect(layOutGraph(diamond, 340, 1000).isStacked).toBe(false);
  });

  it('folds a long chain into lines, which keeps the tabs in view', () => {
    const chain = graph(
      Object.fromEntries(Array.from({ length: 12 }, (_, i) => [`s${i}`, i > 0 ? [`s${i - 1}`] : []])),
    );
    expect(layOutGraph(chain, 1000).height).toBeLessThan(250);
  });

  it('leads through a merge, with no second arrow from its step', () => {
    const { arrows } = layOutGraph(graph({ a: [], 'a.merge': ['a'], b: ['a', 'a.merge'] }), 1000);
    expect(arrows.map(({ from, to }) => `${from} ${to}`)).toEqual(['a a.merge', 'a.merge b']);
  });

  it('draws every link of any graph, and nothing through or over a card', () => {
    const links = fc.array(fc.uniqueArray(fc.nat(11), { maxLength: 3 }), { minLength: 1, maxLength: 12 });
    fc.assert(
      fc.property(links, fc.constantFrom(340, 1000, 2200), (all, width) => {
        const nodes = graph(
          Object.fromEntries(all.map((own, i) => [`s${i}`, own.filter((j) => j < i).map((j) => `s${j}`)])),
        );
        const layout = layOutGraph(nodes, width);
        const boxes = [...layout.boxes.values()];
        expect(layout.arrows.map(({ from, to }) => `${from} ${to}`).sort()).toEqual(
          nodes.flatMap(({ name, after }) => after.map((from) => `${from} ${name}`)).sort(),
        );
        expect(layout.width).toBeLessThanOrEqual(width);
        expect(boxes.filter((box, i) => boxes.slice(i + 1).some((other) => overlap(box, other)))).toEqual([]);
        for (const { points } of layout.arrows) {
          const stretches = points.slice(1).map(({ x, y }, i) => {
            const before = points[i] ?? { x, y };
            const [width, height] = [Math.abs(x - before.x), Math.abs(y - before.y)];
            return { left: Math.min(x, before.x), top: Math.min(y, before.y), width: width || 1, height: height || 1 };
          });
          expect(stretches.filter((stretch) => boxes.some((box) => overlap(stretch, box)))).toEqual([]);
        }
      }),
    );
  });
});
