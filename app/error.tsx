'use client';

import { Problem } from '@/components/ui/Placeholder';

export default function Page({ error }: { error: Error }) {
  return <Problem what="this page" error={error} retry={() => location.reload()} />;
}
