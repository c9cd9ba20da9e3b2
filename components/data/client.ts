import { QueryClient, type QueryKey } from '@tanstack/react-query';

// The socket says when data is old. It only speaks of what is on screen, so nothing else is kept.
export const queryClient = new QueryClient({
  defaultOptions: {
    // The server is on this machine, so the browser's idea of being offline does not matter.
    queries: { staleTime: Infinity, gcTime: 0, retry: false, networkMode: 'always' },
    mutations: { networkMode: 'always' },
  },
});

export const keys = {
  runs: ['runs'],
  clusters: ['clusters'],
  jobs: ['jobs'],
  notify: ['notify'],
  jobCheck: (cluster: string) => ['jobCheck', cluster],
  file: (run: string) => ['file', run],
  grid: (run: string) => ['grid', run],
  /** Everything else about a run that changes with its chunks. */
  details: (run: string) => ['details', run],
  /** As `details`, but slow to draw. */
  charts: (run: string) => ['charts', run],
  collection: (run: string) => ['details', run, 'collection'],
  chunk: (run: string, chunk: number) => ['details', run, 'chunk', chunk],
};

/** An answer already on its way may predate the change, so it is dropped. */
export async function refresh(queryKey?: QueryKey): Promise<void> {
  await queryClient.cancelQueries({ queryKey });
  await queryClient.invalidateQueries({ queryKey });
}
