'use client';

import { useEffect, useState } from 'react';
import { connection } from '@/components/data/socket';
import { useStore } from '@/components/data/store';
import { Placeholder, Problem } from '@/components/ui/Placeholder';

/** Some parts of a page, such as its charts, come from the server only when they are opened. */
export default function Page({ error }: { error: Error }) {
  const isDown = useStore(connection) === 'down';
  const [wasDown] = useState(isDown);
  useEffect(() => {
    if (wasDown && !isDown) location.reload();
  }, [wasDown, isDown]);
  if (wasDown || isDown)
    return <Placeholder title="This needs the server">It opens as soon as that is back.</Placeholder>;
  return <Problem what="this page" error={error} retry={() => location.reload()} />;
}
