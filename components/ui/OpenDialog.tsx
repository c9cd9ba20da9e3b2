/** For a dialog that must outlast the button that opens it, whose row any change from the server may take away. */
import { Fragment, type ReactNode, useEffect } from 'react';
import { createStore, useStore } from '../data/store';

const shown = createStore<ReactNode>(null);
let lastKey = 0;

export function openDialog(draw: (close: () => void) => ReactNode): void {
  const close = () => void (shown.get() === dialog && shown.set(null));
  const dialog = <Fragment key={++lastKey}>{draw(close)}</Fragment>;
  shown.set(dialog);
}

/** It closes when its page is left. */
export function OpenDialog({ page }: { page: string }) {
  useEffect(() => () => shown.set(null), [page]);
  return useStore(shown);
}
