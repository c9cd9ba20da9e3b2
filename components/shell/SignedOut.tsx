import { Placeholder } from '../ui/Placeholder';
import { Code } from '../ui/text';
import { Logo } from './Logo';

export function SignedOut() {
  return (
    <main className="flex flex-col items-center pt-[20dvh]">
      <title>chunkwatch</title>
      <h1>
        <Logo />
      </h1>
      <Placeholder title="This browser needs a fresh address">
        <p>
          Run <Code>chunkwatch url</Code> in a terminal, and open the address that it prints.
        </p>
        <p>Each address works once, so that no one else on this machine can reach your jobs.</p>
      </Placeholder>
    </main>
  );
}
