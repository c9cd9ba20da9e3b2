import { createContext, type ReactNode, use } from 'react';

/** A report shows the pages' components with no server behind them. */
export const IsReport = createContext(false);

/** For what works only with a server, such as a button that acts on chunks. A report leaves it out. */
export function Live({ children }: { children: ReactNode }) {
  return use(IsReport) ? null : children;
}
