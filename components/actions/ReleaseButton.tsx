import { Button, type ButtonProps } from '../ui/Button';
import { type Target, useAction } from './useAction';

export function ReleaseButton({ target, ...button }: { target: Target } & ButtonProps) {
  const { count, send, isPending } = useAction('release', target);
  return (
    <Button disabled={count === 0} busy={isPending} onClick={() => send({})} {...button}>
      Release
    </Button>
  );
}
