/** Tells a path that is gone from one that cannot be seen just now. */
import { dirname } from 'node:path/posix';
import { FolderGone } from '../model/errors';
import { quote } from '../model/text';
import { complaintIn, type Host } from './host';
import { HostError } from './link';
import type { Answer, CallOptions } from './shell';

/**
 * `is_gone PATH TOP` holds if the nearest folder above PATH that exists can be listed, and lacks the way to it. It looks
 * no higher than TOP: a file system that is not mounted leaves an empty folder somewhere above.
 */
export const isGoneFunction = `is_gone() {
  local path=$1 above names
  while [ "$path" != "$2" ] && [ "$path" != / ]; do
    above=\${path%/*}; above=\${above:-/}
    if [ -d "$above" ]; then
      names=$(ls -A -- "$above/." 2>/dev/null) || return 1
      case $'\\n'$names$'\\n' in *$'\\n'"\${path##*/}"$'\\n'*) return 1 ;; esac
      return 0
    fi
    path=$above
  done
  return 1
}`;

/** The exit code with which a script says that a run's folder is gone. Its complaint is then the whole message. */
const goneCode = 66;

export const leaveAsGone = (message: string) => `{ echo ${quote(message)} >&2; exit ${goneCode}; }`;

/** Shell lines that enter `path`, which is a run's folder or lies in it. */
export const enterFolder = (folder: string, path = folder) => `cd ${quote(path)} 2>/dev/null || {
  ${isGoneFunction}
  is_gone ${quote(path)} ${quote(dirname(folder))} && ${leaveAsGone(`The run's folder is gone, so it cannot be opened: ${folder}`)}
  echo ${quote(`The run's folder cannot be opened: ${folder}`)} >&2; exit 1
}`;

/** As `Host.must`, for a script that enters a run's folder. */
export async function mustInFolder(host: Host, script: string, options?: CallOptions): Promise<Answer> {
  const answer = await host.run(script, options);
  if (answer.code === 0) return answer;
  throw answer.code === goneCode ? new FolderGone(complaintIn(answer)) : new HostError(complaintIn(answer));
}
