/** Each page comes from the server, so going to another without it would end on the browser's own error page. */
import { useRouter } from 'next/navigation';
import { useEffect } from 'react';
import { connection } from '../data/socket';
import { createStore, useStore } from '../data/store';
import { Banner } from '../ui/Banner';
import { Code } from '../ui/text';

/** The address to go to once the server is back. */
const wanted = createStore<string | null>(null);

/** Gives the function by which a button goes to another page. */
export function useGo() {
  const router = useRouter();
  return (address: string) => (connection.get() === 'down' ? wanted.set(address) : router.push(address));
}

function putOffLink(event: MouseEvent) {
  const link = event.target instanceof Element ? event.target.closest('a') : null;
  // What the page saves by itself has an address too, but no such path.
  if (!link?.getAttribute('href')?.startsWith('/')) return;
  event.preventDefault();
  wanted.set(link.href === location.href ? null : link.href);
}

export function ServerDown() {
  const router = useRouter();
  const isDown = useStore(connection) === 'down';
  const address = useStore(wanted);
  useEffect(() => {
    if (!isDown) return;
    addEventListener('click', putOffLink, true);
    return () => removeEventListener('click', putOffLink, true);
  }, [isDown]);
  useEffect(() => {
    if (isDown || address === null) return;
    wanted.set(null);
    router.push(address);
  }, [isDown, address, router]);

  if (!isDown) return null;
  return (
    <div className="sticky top-0 z-40 bg-page p-2">
      <Banner>
        <b className="font-semibold">The chunkwatch server does not answer, so this page may be old.</b> Your jobs go
        on. Run <Code>chunkwatch</Code> to start it again; the page reconnects by itself, unless that prints another
        port. {address !== null && <b className="font-semibold">The page that you asked for opens then.</b>}
      </Banner>
    </div>
  );
}
