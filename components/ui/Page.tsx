import type { ReactNode } from 'react';

export function Page({
  title,
  tabTitle = title,
  tools,
  children,
}: {
  title: string;
  tabTitle?: string;
  tools?: ReactNode;
  children: ReactNode;
}) {
  return (
    <div className="@container mx-auto flex w-full max-w-[96rem] min-w-0 flex-col gap-3 p-4 md:px-6">
      <title>{`${tabTitle} · chunkwatch`}</title>
      <div className="flex min-h-10 flex-wrap items-center justify-between gap-x-4 gap-y-2">
        <h1 className="text-xl font-semibold tracking-tight">{title}</h1>
        <div className="flex grow flex-wrap items-center justify-end gap-2">{tools}</div>
      </div>
      {children}
    </div>
  );
}
