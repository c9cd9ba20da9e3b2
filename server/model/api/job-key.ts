/** Names a job in the page's address, and in a selection. */
export const jobKey = ({ cluster, id, name }: Record<'cluster' | 'id' | 'name', string>) => `${cluster} ${id} ${name}`;

export function readJobKey(key: string) {
  const [cluster = '', id = '', ...name] = key.split(' ');
  return { cluster, id, name: name.join(' ') };
}
