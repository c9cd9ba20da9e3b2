import { RunPage } from '@/components/run/RunPage';

// One exported page serves every run: the server rewrites /runs/ID to it.
export const generateStaticParams = () => [{ id: '_' }];

export default function Page() {
  return <RunPage />;
}
