import Link from 'next/link';
import { usePathname } from 'next/navigation';
import type { ReactNode } from 'react';
import { useRuns } from '../data/runs';
import { FailingMark } from '../messages/FailingMark';
import { runPath } from '../runs/describe';
import { StateBar } from '../states/StateBar';
import { ClusterList } from './ClusterList';
import { Logo } from './Logo';
import { Notifications } from './Notifications';

const pages = [
  { href: '/', name: 'Runs' },
  { href: '/jobs', name: 'Jobs' },
  { href: '/compare', name: 'Compare' },
  { href: '/clusters', name: 'Clusters' },
];
const maxRunsListed = 12;

function NavLink({ href, children }: { href: string; children: ReactNode }) {
  return (
    <Link
      href={href}
      prefetch={false}
      aria-current={usePathname() === href ? 'page' : undefined}
      className="flex flex-col gap-1.5 rounded-md px-1.5 py-1.5 sm:px-2 hover:bg-wash aria-[current]:bg-wash aria-[current]:font-semibold"
    >
      {children}
    </Link>
  );
}

function ActiveRuns() {
  const pathname = usePathname();
  const runs = (useRuns().data ?? [])
    .filter((run) => run.state === 'running' || run.state === 'held' || runPath(run) === pathname)
    .slice(0, maxRunsListed);
  if (runs.length === 0) return null;
  return (
    <div className="mt-5 hidden flex-col gap-0.5 md:flex">
      <p className="caption px-2 pb-1 font-medium uppercase">Active runs</p>
      {runs.map((run) => (
        <NavLink key={run.id} href={runPath(run)}>
          <span title={run.name} className="line-clamp-2 wrap-anywhere">
            {run.name}
          </span>
          <StateBar counts={run.counts} thin />
        </NavLink>
      ))}
    </div>
  );
}

export function Sidebar() {
  return (
    <header className="flex shrink-0 flex-wrap items-center border-b px-2 sm:gap-x-3 sm:px-3 py-2 md:sticky md:top-0 md:h-dvh md:w-52 md:flex-col md:flex-nowrap md:items-stretch md:gap-4 md:overflow-y-auto md:border-r md:border-b-0 md:py-4">
      <button
        type="button"
        className="floating fixed top-2 left-2 px-3 py-1.5 not-focus:sr-only"
        onClick={() => document.querySelector('main')?.focus()}
      >
        Skip to the page
      </button>
      <div className="px-2">
        <Logo isCompact />
      </div>
      <nav aria-label="Main" className="flex flex-1 flex-wrap gap-0.5 md:flex-col md:flex-nowrap">
        {pages.map(({ href, name }) => (
          <NavLink key={href} href={href}>
            {name}
          </NavLink>
        ))}
        <NavLink href="/messages">
          <span className="flex items-center gap-1.5">
            Messages
            <FailingMark />
          </span>
        </NavLink>
        <ActiveRuns />
      </nav>
      <Notifications />
      <ClusterList />
    </header>
  );
}
