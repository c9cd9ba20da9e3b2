/** The server of `npm run dev`: the real one, with Next in place of the exported pages. scripts/dev.js starts it. */
import { startServer } from '../server/api/server';
import { awaitServer } from '../server/cli/client';
import { tell } from '../server/cli/output';
import { freshAddress } from '../server/cli/url';
import { messageOf } from '../server/model/errors';
import { homeAt, packageFile } from '../server/system/paths';
import { addExamples } from './examples';
import { servePagesWithNext } from './pages';

const home = homeAt(packageFile('.dev', 'home'));
const server = await startServer(home, Number(process.argv[2]));
if (!server) {
  tell(`Another server uses ${home.root}. To stop it: CHUNKWATCH_HOME=.dev/home node dist/cli.js stop`);
  process.exit(1);
}
for (const event of ['SIGINT', 'SIGTERM', 'SIGHUP', 'disconnect']) process.on(event, server.stop);
// Next's watchers would keep the process alive.
void server.stopped.then(() => process.exit());

const port = await servePagesWithNext(server.http);
process.send?.({ port });

const client = await awaitServer(home);
// The pages are of use without them, and the next start tries again.
await addExamples(client, home).catch((error: unknown) => tell(`Some examples are missing. ${messageOf(error)}`));
tell('chunkwatch is running for development; Ctrl-C stops it. Open:');
process.stdout.write(`${await freshAddress(client, '/')}\n`);
