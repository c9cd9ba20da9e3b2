import { CircleAlert } from 'lucide-react';
import { useNotify } from '../data/notify';
import { failing } from './failing';

/** Beside the page's name, so that a receiver which is down shows on every page. */
export function FailingMark() {
  const { messages = [] } = useNotify().data ?? {};
  return (
    failing(messages).length > 0 && (
      <CircleAlert role="img" aria-label="not getting through" size={14} className="shrink-0 text-danger" />
    )
  );
}
