/** Changes the query of the page's address. Null removes a part. With `addsHistory`, the Back button undoes it. */
export function setParameters(change: Record<string, string | number | null | undefined>, addsHistory = false) {
  const url = new URL(location.href);
  for (const [name, value] of Object.entries(change)) {
    if (value == null) url.searchParams.delete(name);
    else url.searchParams.set(name, String(value));
  }
  if (url.href !== location.href) history[addsHistory ? 'pushState' : 'replaceState'](null, '', url);
}
