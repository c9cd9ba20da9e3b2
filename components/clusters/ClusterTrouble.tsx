import type { ReactNode } from 'react';
import { useClusters } from '../data/runs';
import { Banner } from '../ui/Banner';
import { LoginButton } from './LoginButton';

/** A warning about a cluster, with the way to log in when that is what it needs. */
export function ClusterTrouble({ name, children }: { name: string; children: ReactNode }) {
  const cluster = useClusters().data?.find((one) => one.name === name);
  return <Banner action={<LoginButton cluster={cluster} small />}>{children}</Banner>;
}
