import { readdirSync, readFileSync } from 'node:fs';

const { dependencies, optionalDependencies } = JSON.parse(readFileSync('package.json', 'utf8'));

const relayFolder = 'server/relay/job';
const relayPrograms = readdirSync(relayFolder).filter((name) => /\.(?:sh|awk)$/.test(name));

/** How esbuild makes dist/, for `npm run build` and `npm run dev`. */
export const serverBuild = {
  entryPoints: {
    cli: 'server/cli/main.ts',
    'local-runner': 'server/schedulers/local/runner-main.ts',
    'local-command': 'server/schedulers/local/command-main.ts',
    'merge-thread': 'server/collect/thread-main.ts',
    askpass: 'server/hosts/ssh/askpass-main.ts',
    wrapper: 'server/sources/native/wrapper.sh',
    'run-setup': 'server/sources/native/run-setup.sh',
    'run-script': 'server/sources/native/run-script.sh',
    keep: 'server/sources/native/keep.sh',
    'read-inputs': 'server/sources/native/read-inputs.sh',
    inputs: 'server/sources/native/inputs.sh',
    ...Object.fromEntries(relayPrograms.map((name) => [`relay/${name.split('.')[0]}`, `${relayFolder}/${name}`])),
  },
  outdir: 'dist',
  loader: { '.sh': 'copy', '.awk': 'copy' },
  bundle: true,
  // Commands that only talk to the server then start without loading it.
  splitting: true,
  chunkNames: '[name]-[hash]',
  // The packages that every start needs are bundled, and so are devDependencies: loading their many files would double its time.
  external: Object.keys({ ...dependencies, ...optionalDependencies }),
  // Some of those are CommonJS.
  banner: { js: "const require = process.getBuiltinModule('node:module').createRequire(import.meta.url);" },
  metafile: true,
  platform: 'node',
  format: 'esm',
  target: 'node20',
};

/** The job of a `mergeTo` is uploaded to the cluster, so it is one file with all its packages. */
export const mergeJobBuild = {
  ...serverBuild,
  entryPoints: { 'merge-job': 'server/collect/job-main.ts' },
  outExtension: { '.js': '.mjs' },
  splitting: false,
  external: [],
};
