import { Moon } from 'lucide-react';
import Link from 'next/link';
import type { RunView } from '@/server/model/api/views';
import { describeAway, wantsRelay } from '@/server/model/run/away';

export function Away({ run: { away, cluster } }: { run: RunView }) {
  if (!away) return null;
  return (
    <p className="caption flex gap-1.5 border-t pt-2">
      <Moon aria-hidden size={13} className="mt-0.5 shrink-0" />
      <span>
        {describeAway(away, cluster)}{' '}
        {wantsRelay(away) && (
          <Link href="/clusters" prefetch={false} className="whitespace-nowrap text-ink underline">
            Set up the relay
          </Link>
        )}
      </span>
    </p>
  );
}
