'use client';

import { QueryClientProvider } from '@tanstack/react-query';
import { type ReactNode, useEffect } from 'react';
import { RunAgain } from '../actions/RunAgain';
import { LoginPrompt } from '../clusters/LoginPrompt';
import { queryClient } from '../data/client';
import { connect, connection } from '../data/connection';
import { keepSignedIn, token } from '../data/session';
import { useStore } from '../data/store';
import { Banner } from '../ui/Banner';
import { Loading } from '../ui/Placeholder';
import { Toasts } from '../ui/Toasts';
import { Code } from '../ui/text';
import { Sidebar } from './Sidebar';
import { SignedOut } from './SignedOut';

export function App({ children }: { children: ReactNode }) {
  const currentToken = useStore(token);
  const status = useStore(connection);
  useEffect(keepSignedIn, []);
  useEffect(() => (currentToken ? connect(currentToken) : undefined), [currentToken]);

  if (currentToken === null) return <SignedOut />;
  // Data is asked for once the socket is open, so that no change falls between the two.
  if (status === 'opening') {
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
        <main className="min-w-0 flex-1">
          {status === 'down' && (
            <div className="sticky top-0 z-40 bg-page p-2">
              <Banner>
                <b className="font-semibold">The chunkwatch server does not answer, so this page may be old.</b> Your
                jobs go on. Run <Code>chunkwatch</Code> to start it again; the page reconnects by itself.
              </Banner>
            </div>
          )}
          {children}
        </main>
      </div>
      <LoginPrompt />
      <RunAgain />
      <Toasts />
    </QueryClientProvider>
  );
}
