import { describe, expect, it } from 'vitest';
import { findAll, styledText } from '../../../components/chunk/logText';
import {
  afterGrowth,
  afterMove,
  afterTyping,
  appendPart,
  nothingLoaded,
  prependPart,
} from '../../../components/data/logParts';

const part = (from: number, to: number) => ({ text: '', from, to, size: to });

const plainText = (raw) => styledText(raw).text;

describe('the parts of a log', () => {
  it('grow when a part continues them, and start again when it does not', () => {
    expect(appendPart([part(0, 10)], part(10, 20))).toEqual([part(0, 10), part(10, 20)]);
    expect(appendPart([part(0, 10)], part(5, 20))).toEqual([part(5, 20)]);
  });

  it('lose their start once they are long', () => {
    const kept = appendPart([part(0, 10), part(10, 2e6)], part(2e6, 2e6 + 1));
    expect(kept[0]?.from).toBe(10);
  });

  it('keep their start while they are searched, and follow the end again afterwards', () => {
    const searched = afterTyping(afterGrowth(nothingLoaded, part(10, 20)), true);
    const grown = afterGrowth(searched, part(20, 30));
    expect(grown).toMatchObject({ tail: [part(10, 20), part(20, 30)], excerpt: null });
    const paused = [part(30, 2e6), part(2e6, 4e6)].reduce(afterGrowth, grown);
    expect(paused).toMatchObject({ excerpt: grown.tail, isPaused: true, moves: 0 });
    expect(afterTyping(paused, false)).toMatchObject({ tail: [part(2e6, 4e6)], excerpt: null, isPaused: false });
  });

  it('join the end again when the reader goes on from a pause', () => {
    const paused = [part(10, 20), part(20, 2e6)].reduce(afterGrowth, afterTyping(nothingLoaded, true));
    expect(afterMove(paused, [part(10, 20)])).toMatchObject({ tail: [part(10, 20), part(20, 2e6)], moves: 1 });
  });

  it('take an earlier part only where it fits', () => {
    expect(prependPart([part(10, 20)], part(0, 10))).toHaveLength(2);
    expect(prependPart([part(30, 40)], part(0, 10))).toHaveLength(1);
  });
});

describe('the text of a log', () => {
  it('has no colours, titles or links', () => {
    expect(plainText('\x1b[1;31mred\x1b(B\x1b[m \x1b]0;title\x07\x1b]8;;file:///a\x1b\\link')).toBe('red link');
  });

  it('shows the last state of a progress bar', () => {
    expect(plainText('10%\r50%\r100%\r\nend\r\n')).toBe('100%\nend\n');
  });

  it('is searched for the letters typed, in any case', () => {
    expect(findAll('A.* ab a.*', 'a.*')).toEqual([
      { from: 0, to: 3 },
      { from: 7, to: 10 },
    ]);
  });
});
