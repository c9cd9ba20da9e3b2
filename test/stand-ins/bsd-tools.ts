// A stand-in for the PATH of a Mac. Its tar is the real bsdtar, most tools are BusyBox's, which lack GNU's long flags,
// and the scripts refuse what BSD's tools refuse. There is no `timeout`. Bash is this machine's own.
import { existsSync, symlinkSync, writeFileSync } from 'node:fs';
import { delimiter, join } from 'node:path';
import { scratch } from '../support/readers';

const testersPath = process.env.PATH;
const real = (name) =>
  testersPath
    .split(delimiter)
    .map((folder) => join(folder, name))
    .find(existsSync) ?? missing(name);

function missing(name) {
  throw new Error(`These tests need ${name}.`);
}

const fromBusyBox = 'awk cp cut dd df find grep id ln ls mkdir mkfifo mv rm sed sleep tail wc xargs'.split(' ');
const own = ['bash', 'cat', 'cksum', 'ps', 'ecflow_client'];

const refuse = (words) => `{ echo "\${0##*/}: ${words}" >&2; exit 1; }`;

const scripts = () => ({
  date: `case $1 in --* | -d) ${refuse('illegal option')} ;; esac
exec ${real('date')} "\${@//%N/N}"`,
  head: `[ "$1 $2" != '-c 0' ] || ${refuse('illegal byte count -- 0')}
exec ${real('busybox')} head "$@"`,
  // Before macOS 12.3.
  readlink: `[ "$1" != -f ] || ${refuse('illegal option -- f')}
exec ${real('readlink')} "$@"`,
  stat: `[ "$1" = -f ] || ${refuse('illegal option')}
format=\${2//%z/%s}; format=\${format//%Fm/%.9Y}; format=\${format//%N/%n}
exec ${real('stat')} -c "$format" "\${@:3}"`,
  // In a Mac's usual locale, it stops at the first byte that is not UTF-8.
  tr: `[ "$LC_ALL" != C ] || exec ${real('tr')} "$@"
set -o pipefail; ${real('iconv')} -f UTF-8 -t UTF-8 | ${real('tr')} "$@"`,
});

/** Gives the folder that is to be the whole PATH. */
export function bsdTools() {
  const folder = scratch();
  symlinkSync(real('bsdtar'), join(folder, 'tar'));
  for (const name of fromBusyBox) symlinkSync(real('busybox'), join(folder, name));
  for (const name of own) symlinkSync(real(name), join(folder, name));
  for (const [name, script] of Object.entries(scripts()))
    writeFileSync(join(folder, name), `#!${real('bash')}\n${script}\n`, { mode: 0o755 });
  return folder;
}
