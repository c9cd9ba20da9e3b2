import type { UseQueryResult } from '@tanstack/react-query';
import type { ReactNode } from 'react';
import { Button, Spinner } from './Button';

export function Placeholder({ title, children }: { title: string; children?: ReactNode }) {
  return (
    <div className="mx-auto flex max-w-md flex-col items-center gap-2 px-4 py-12 text-center">
      <h2 className="font-semibold">{title}</h2>
      <div className="flex flex-col items-center gap-3 text-muted wrap-anywhere">{children}</div>
    </div>
  );
}

export function Loading({ what }: { what: string }) {
  return (
    <p className="flex items-center justify-center gap-2 py-12 text-muted">
      <Spinner />
      Loading {what}…
    </p>
  );
}

export function Problem({ what, error, retry }: { what: string; error: Error; retry: () => unknown }) {
  return (
    <Placeholder title={`Could not load ${what}`}>
      <p role="alert">{error.message}</p>
      <Button onClick={() => retry()}>Try again</Button>
    </Placeholder>
  );
}

/** Stands in for a query that has no data yet. */
export function Unloaded({ what, query }: { what: string; query: UseQueryResult }) {
  return query.error ? <Problem what={what} error={query.error} retry={query.refetch} /> : <Loading what={what} />;
}
