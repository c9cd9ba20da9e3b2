/** The pages are a static export: chunkwatch's own server serves them, and all data comes from its API. */
export default {
  output: 'export',
  images: { unoptimized: true },
  turbopack: { root: import.meta.dirname },
  // `npm run typecheck` covers the pages; repeating it would slow every install from source.
  typescript: { ignoreBuildErrors: true },
};
