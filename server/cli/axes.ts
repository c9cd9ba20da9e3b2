import type { Axis } from '../model/run/axes';
import { axesOfSnapshot } from '../model/run/naming';
import type { Client } from './client';

/** What a command needs to name a run's chunks by their values. */
export async function axesOf(client: Client, id: string): Promise<Axis[]> {
  return axesOfSnapshot(await client.call('GET /runs/{id}/grid', { params: { id } }));
}
