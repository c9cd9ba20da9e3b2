/** What chunks' outputs hold. Every picture and text on a page comes through `useContent`, and from one route. */
import { useQuery } from '@tanstack/react-query';
import { useEffect } from 'react';
import type { GridChange } from '@/server/model/api/messages';
import type { RunView } from '@/server/model/api/views';
import type { ContentView, PictureContent } from '@/server/model/run/contents';
import { call } from './api';
import { queryClient, refresh } from './client';
import { type Picture, pictureOf } from './picture';
import { socket } from './socket';

export type Content = Picture | Exclude<ContentView, PictureContent>;

const keyOf = (run: string) => ['content', run];

// A browser opens six connections to a server, and a click must not wait behind the pictures.
const lanes: Promise<unknown>[] = Array.from({ length: 4 }, () => Promise.resolve());

/** What has scrolled out of view before its turn is never asked for. */
function inTurn<Result>(signal: AbortSignal, load: () => Promise<Result>): Promise<Result> {
  const result = (lanes.shift() ?? Promise.resolve()).then(() => (signal.throwIfAborted(), load()));
  lanes.push(result.catch(() => {}));
  return result;
}

async function load(id: string, index: number, name: string): Promise<Content> {
  const content = await call('GET /runs/{id}/chunks/{index}/outputs/{name}', { params: { id, index, name } });
  return content.kind === 'picture' ? pictureOf(content) : content;
}

/** Of a chunk that is done. */
export function useContent({ id, version }: RunView, chunk: number, name: string) {
  return useQuery({
    queryKey: [...keyOf(id), chunk, name, version],
    queryFn: ({ signal }) => inTurn(signal, () => load(id, chunk, name)),
    // Nothing tells when a link is back, or when a new file shows on the login node.
    refetchInterval: ({ state: { data, error } }) =>
      error || (data?.kind === 'none' && data.reason === 'fetching') ? 5000 : false,
  });
}

/** A change names a chunk also when it has been fetched, or has run again and is done as before. */
export function useLiveContents(run: string): void {
  useEffect(() => {
    const onGrid = (change: GridChange) => {
      if (change.run !== run) return;
      // One that names no chunk stands for too many to name.
      const changed = new Set<unknown>(change.chunks);
      for (const { queryKey } of queryClient.getQueryCache().findAll({ queryKey: keyOf(run) }))
        if (changed.size === 0 || changed.has(queryKey[2])) void refresh(queryKey);
    };
    socket().on('grid', onGrid);
    return () => void socket().off('grid', onGrid);
  }, [run]);
}
