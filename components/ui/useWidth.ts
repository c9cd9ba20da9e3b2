import { useCallback, useState } from 'react';

/** Gives a ref, and the inner width of its element, or its height: 0 until it is measured. */
export function useWidth(side: 'clientWidth' | 'clientHeight' = 'clientWidth') {
  const [width, setWidth] = useState(0);
  const ref = useCallback(
    (element: HTMLElement | null) => {
      if (!element) return;
      // At once too, which saves a frame.
      setWidth(element[side]);
      const observer = new ResizeObserver(() => setWidth(element[side]));
      observer.observe(element);
      return () => observer.disconnect();
    },
    [side],
  );
  return [ref, width] as const;
}
