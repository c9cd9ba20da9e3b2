/** Lists files with their sizes and times. No one command does so on both Linux and macOS. */

interface ListedFile {
  /** Within the folder that was listed. */
  name: string;
  owner: string;
  bytes: number;
  /** Epoch milliseconds. */
  changedAt: number;
}

/**
 * `list_files ./PATH TESTS...` takes the arguments of `find`. A file that is renamed meanwhile is no error. Each file
 * ends in `//`, which no path holds, since BSD's `stat` cannot write a NUL.
 */
export const listFilesFunction = `list_files() {
  local errors
  if find /dev/null -printf '' 2>/dev/null; then
    find "$1" -ignore_readdir_race "\${@:2}" -printf '%U %s %T@ %p//\\n'
    return
  fi
  { errors=$(LC_ALL=C find "$@" -exec stat -f '%u %z %Fm %N//' {} + 2>&1 >&4); } 4>&1 && return
  [ $? = 1 ] && ! printf '%s\\n' "$errors" | grep -v 'No such file or directory$' >&2
}`;

export function* listedFiles(output: string): Generator<ListedFile> {
  for (const [, owner = '', bytes, seconds, name = ''] of output.matchAll(/(\d+) (\d+) (-?[\d.]+) \.\/(.*?)\/\/\n/gs))
    yield { name, owner, bytes: Number(bytes), changedAt: Math.round(1000 * Number(seconds)) };
}
