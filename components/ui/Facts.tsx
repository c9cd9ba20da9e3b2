import type { ReactNode } from 'react';
import { Unknown } from './text';

export function Facts({ facts, className }: { facts: Record<string, ReactNode>; className: string }) {
  return (
    <dl className={`grid gap-x-4 gap-y-2 ${className}`}>
      {Object.entries(facts).map(([name, value]) => (
        <div key={name} className="min-w-0">
          <dt className="caption">{name}</dt>
          <dd className="wrap-anywhere tabular-nums">{value ?? <Unknown />}</dd>
        </div>
      ))}
    </dl>
  );
}
