import { useCallback, useState } from 'react';

/** Gives a ref, and whether its element is in the window or near it. */
export function useInView(atFirst: boolean) {
  const [isInView, setInView] = useState(atFirst);
  const ref = useCallback((element: HTMLElement | null) => {
    if (!element) return;
    const note = (entries: IntersectionObserverEntry[]) => setInView(entries.at(-1)?.isIntersecting === true);
    const observer = new IntersectionObserver(note, { rootMargin: '100px' });
    observer.observe(element);
    return () => observer.disconnect();
  }, []);
  return [ref, isInView] as const;
}
