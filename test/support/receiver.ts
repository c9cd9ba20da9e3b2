import { once } from 'node:events';
import { createServer } from 'node:http';
import { json } from 'node:stream/consumers';

/** A webhook on loopback. `answer` is its status, or null for never answering. */
export async function webhookReceiver() {
  const server = createServer(async (request, response) => {
    const body = await json(request);
    if (receiver.answer === 200) receiver.got.push({ path: request.url, headers: request.headers, body });
    // As many servers do, it quotes the address.
    if (receiver.answer !== null) response.writeHead(receiver.answer).end(`POST ${request.url}`);
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  const receiver = {
    url: `http://127.0.0.1:${server.address().port}`,
    answer: 200 as number | null,
    got: [],
    close() {
      server.closeAllConnections();
      server.close();
    },
  };
  return receiver;
}
