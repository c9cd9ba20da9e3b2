'use client';

import { QueryClientProvider } from '@tanstack/react-query';
import { usePathname } from 'next/navigation';
import { type ReactNode, useEffect } from 'react';
import { LoginPrompt } from '../clusters/LoginPrompt';
import { queryClient } from '../data/client';
import { connect } from '../data/connection';
import { earlyAnswer } from '../data/early';
import { keepSignedIn, token } from '../data/session';
import { connection } from '../data/socket';
import { useStore } from '../data/store';
import { OpenDialog } from '../ui/OpenDialog';
import { Loading } from '../ui/Placeholder';
import { Toasts } from '../ui/Toasts';
import { ServerDown } from './ServerDown';
import { Sidebar } from './Sidebar';
import { SignedOut } from './SignedOut';

export function App({ children }: { children: ReactNode }) {
  const currentToken = useStore(token);
  const page = usePathname();
  const status = useStore(connection);
  useEffect(keepSignedIn, []);
  useEffect(() => (currentToken ? connect(currentToken) : undefined), [currentToken]);

  if (currentToken === null) return <SignedOut />;
  // The socket or an early answer shows that the token is good.
  if (status === 'opening' && !(currentToken && earlyAnswer('GET /runs'))) {
    return (
      <main>
        <title>chunkwatch</title>
        <Loading what="chunkwatch" />
      </main>
    );
  }
  return (
    <QueryClientProvider client={queryClient}>
      <div className="flex min-h-dvh flex-col md:flex-row">
        <Sidebar />
        <main tabIndex={-1} className="min-w-0 flex-1 outline-none">
          <ServerDown />
          {children}
        </main>
      </div>
      <OpenDialog page={page} />
      <LoginPrompt />
      <Toasts />
    </QueryClientProvider>
  );
}
