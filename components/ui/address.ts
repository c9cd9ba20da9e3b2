/** Null removes a part. `isStep` makes it a step for the Back button. */
export function setParameters(change: Record<string, string | number | null | undefined>, isStep = false) {
  const url = new URL(location.href);
  for (const [name, value] of Object.entries(change)) {
    if (value == null) url.searchParams.delete(name);
    else url.searchParams.set(name, String(value));
  }
  if (url.href !== location.href) history[isStep ? 'pushState' : 'replaceState'](null, '', url);
}
