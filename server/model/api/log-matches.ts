/** Apart from the schemas of log-search.ts, so that the pages load no zod. */

export const maxSearchLength = 200;

const none = { count: 0, first: null, last: null };
export const noMatches = { before: none, after: none };
