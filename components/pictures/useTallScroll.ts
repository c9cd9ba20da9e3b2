import { useLayoutEffect, useRef, useState } from 'react';
import { maxScrollHeight } from '../ui/useVisibleRows';

/** Scrolls through `height` pixels, of which the browser lays out only so many. Beyond that, they scroll faster. */
export function useTallScroll(height: number) {
  const ref = useRef<HTMLDivElement>(null);
  const [{ scrollTop, viewHeight }, setView] = useState({ scrollTop: 0, viewHeight: 0 });
  const measure = () => setView({ scrollTop: ref.current?.scrollTop ?? 0, viewHeight: ref.current?.clientHeight ?? 0 });
  useLayoutEffect(() => {
    measure();
    const observer = new ResizeObserver(measure);
    if (ref.current) observer.observe(ref.current);
    return () => observer.disconnect();
  }, [height]);

  const scrollHeight = Math.min(height, maxScrollHeight);
  const speed = height > scrollHeight ? (height - viewHeight) / (scrollHeight - viewHeight) : 1;
  const top = Math.round(scrollTop * speed);
  return {
    ref,
    onScroll: measure,
    scrollHeight,
    top,
    bottom: top + viewHeight,
    /** What is at `y` is drawn at `y + shift`. */
    shift: scrollTop - top,
    /** Scrolls just far enough to show this stretch. */
    reveal: (from: number, to: number) => {
      const wanted = Math.min(from, Math.max(top, to - viewHeight));
      if (wanted === top) return;
      ref.current?.scrollTo({ top: wanted / speed });
      measure();
    },
  };
}
