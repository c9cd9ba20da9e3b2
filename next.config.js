import { PHASE_DEVELOPMENT_SERVER } from 'next/constants.js';

/** The pages are a static export: chunkwatch's own server serves them, and all data comes from its API. */
export default function config(phase) {
  return {
    // In development, an export would refuse every run's page but /runs/_.
    output: phase === PHASE_DEVELOPMENT_SERVER ? undefined : 'export',
    images: { unoptimized: true },
    turbopack: { root: import.meta.dirname },
    // `npm run typecheck` covers the pages; repeating it would slow every install from source.
    typescript: { ignoreBuildErrors: true },
    // Its usual corner covers the list of clusters.
    devIndicators: { position: 'bottom-right' },
    // Development mode would otherwise write an AGENTS.md, and open an endpoint that needs no token.
    agentRules: false,
    experimental: {
      mcpServer: false,
      // Over loopback, a request costs more than its bytes.
      turbopackChunking: { minChunkSize: 150_000, maxMergeChunkSize: 250_000, maxChunkSize: 500_000 },
    },
  };
}
