import { useMutation } from '@tanstack/react-query';
import type { ClusterView } from '@/server/model/api/cluster-views';
import { call } from '../data/api';
import { Button, type ButtonProps } from '../ui/Button';

/** A failure shows as the cluster's problem. */
export const logIn = (name: string) => call('POST /clusters/{name}/login', { params: { name } }).catch(() => {});

export function LoginButton({ cluster, ...button }: { cluster: ClusterView | undefined } & ButtonProps) {
  const { mutate, isPending } = useMutation({ mutationFn: logIn });
  if (cluster?.connection !== 'needs-login') return null;
  return (
    <Button look="primary" busy={isPending} onClick={() => mutate(cluster.name)} {...button}>
      Log in
    </Button>
  );
}
