import { readdirSync, readFileSync } from 'node:fs';

const { dependencies, optionalDependencies } = JSON.parse(readFileSync('package.json', 'utf8'));

/** The scripts of a folder, by their places in dist/. */
const scriptsIn = (folder, place) =>
  Object.fromEntries(
    readdirSync(folder)
      .filter((name) => /\.(?:sh|awk)$/.test(name))
      .map((name) => [`${place}${name.split('.')[0]}`, `${folder}/${name}`]),
  );

/** How esbuild makes dist/, for `npm run build` and `npm run dev`. */
export const serverBuild = {
  entryPoints: {
    cli: 'server/cli/main.ts',
    'local-runner': 'server/schedulers/local/runner-main.ts',
    'local-command': 'server/schedulers/local/command-main.ts',
    'merge-thread': 'server/collect/thread-main.ts',
    askpass: 'server/hosts/ssh/askpass-main.ts',
    ...scriptsIn('server/sources/native', ''),
    ...scriptsIn('server/sources/native/wrapper', 'wrapper/'),
    ...scriptsIn('server/relay/job', 'relay/'),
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
