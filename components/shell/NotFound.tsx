import Link from 'next/link';
import { Placeholder } from '../ui/Placeholder';

export function NotFound({ what }: { what: string }) {
  return (
    <>
      <title>Not found · chunkwatch</title>
      <h1 className="sr-only">Not found</h1>
      <Placeholder title={`There is no ${what} at this address`}>
        <Link href="/" className="text-ink underline">
          See all runs
        </Link>
      </Placeholder>
    </>
  );
}
