import type { ReactNode } from 'react';

/** In place of next/link: there is no other page to go to. */
export default function Link({ children }: { children: ReactNode }) {
  return children;
}
