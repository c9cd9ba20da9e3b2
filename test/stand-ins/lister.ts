// Answers a stand-in's listings from one process. Starting Node at every poll would take a fifth of the tests' time.
import { renameSync, writeFileSync } from 'node:fs';
import { createServer } from 'node:net';

const portFile = (folder) => `${folder}/lister-port`;

/** Bash that answers as the command would, and exits. It goes on instead while no lister listens. */
export const askLister = (folder, command) => `
if { read -r port <'${portFile(folder)}' && exec 3<>"/dev/tcp/127.0.0.1/$port"; } 2>/dev/null; then
  { printf '%s\\0' $# ${command} "$@"; env -0; printf '\\0END\\0'; } >&3
  read -r -u 3 code && IFS= read -r -d '' -u 3 errors || exit
  printf %s "$errors" >&2; cat <&3; exit "$code"
fi`;

function takeEnvironment(settings) {
  for (const name of Object.keys(process.env)) delete process.env[name];
  for (const [, name, value] of settings.map((setting) => /^([^=]*)=(.*)/s.exec(setting))) process.env[name] = value;
}

/** `run` gives a command's code, output and errors. */
export function serveListings(folder, run) {
  // They take turns, since each has its caller's environment.
  let turn = Promise.resolve();
  const server = createServer((socket) => {
    let request = '';
    socket.setEncoding('utf8').on('error', () => {});
    socket.on('data', (text) => {
      request += text;
      if (!request.endsWith('\0\0END\0')) return;
      const [count, command, ...words] = request.split('\0').slice(0, -3);
      turn = turn.then(async () => {
        takeEnvironment(words.splice(Number(count)));
        const { code, output, errors } = await run(command, words);
        socket.end(`${code}\n${errors}\0${output}`);
      });
    });
  });
  server.listen(0, '127.0.0.1', () => {
    writeFileSync(`${portFile(folder)}.new`, `${server.address().port}\n`);
    renameSync(`${portFile(folder)}.new`, portFile(folder));
  });
  // It ends with the test that started it.
  process.stdin.on('end', () => process.exit()).resume();
}
