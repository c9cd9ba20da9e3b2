import { userInfo } from 'node:os';
import { type Client, connect } from './client';
import { type JsonFlag, report } from './output';

/** The code is in the fragment, which browsers do not send or log. */
export async function freshAddress(client: Client, page: string): Promise<string> {
  const { code } = await client.call('POST /codes');
  return `${client.address.url}${page}#code=${code}`;
}

export async function url(flags: JsonFlag): Promise<void> {
  const client = await connect();
  const { port } = new URL(client.address.url);
  const tunnel = `ssh -L ${port}:127.0.0.1:${port} ${userInfo().username}@${client.address.host}`;
  const address = await freshAddress(client, '/');
  report(flags, { url: address, tunnel }, () => `${address}\nFrom another machine, first run: ${tunnel}`);
}
