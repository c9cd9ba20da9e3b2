/** Where a job of PBS or Torque starts, and where its output is delivered. */
import type { Places, Stream } from '../../model/run/script';
import { quote } from '../../model/text';
import { lastOf, type Option } from '../script-options';
import { filledWord, homeWord, streams } from '../script-words';
import { settingOf } from './script-meanings';

type Letter = 'o' | 'e';

const sequenceNumber = '"${PBS_JOBID%%[!0-9]*}"';

const pathOf = (options: readonly Option[], letter: Letter) =>
  lastOf(options, `-${letter}`)?.value.replace(/^[^/:]*:/, '');

/** The job starts at home, but a relative path begins at the submit folder. */
const fromSubmitFolder = (path: string, word: string) => (path.startsWith('/') ? word : `"$PBS_O_WORKDIR"/${word}`);

/** `-k` leaves the file at home under its default name, unless it has a `d` for writing straight to its path. */
function defaultStream(options: readonly Option[], letter: Letter, name: string): Stream | null {
  const kept = lastOf(options, '-k')?.value ?? '';
  if (kept.includes(letter) && !kept.includes('d')) return { path: `"$HOME"/${name}`, appends: false };
  return pathOf(options, letter) ? null : { path: `"$PBS_O_WORKDIR"/${name}`, appends: false };
}

function joined(options: readonly Option[], stream: (letter: Letter) => Stream) {
  const join = lastOf(options, '-j')?.value;
  return streams(stream(join === 'eo' ? 'e' : 'o'), join === 'oe' || join === 'eo' ? 'with output' : stream('e'));
}

export function openPbsPlaces(options: readonly Option[], isArray: boolean): Places {
  const index = '"$PBS_ARRAY_INDEX"';
  const stream = (letter: Letter): Stream => {
    const path = pathOf(options, letter) ?? '';
    const name = `"$PBS_JOBNAME".${letter}${sequenceNumber}${isArray ? `.${index}` : ''}`;
    const word = filledWord(path, /\^array_index\^/g, () => (isArray ? index : undefined));
    const inFolder = `"$PBS_JOBID".${letter === 'o' ? 'OU' : 'ER'}`;
    return defaultStream(options, letter, name) ?? { path: fromSubmitFolder(path, word), inFolder, appends: false };
  };
  const isPrivate = settingOf(options, '-W', 'sandbox')?.toUpperCase() === 'PRIVATE';
  return { start: isPrivate ? '"${PBS_JOBDIR:-$HOME}"' : '"$HOME"', input: null, ...joined(options, stream) };
}

/** Torque fills in the job's own variables. */
const torquePattern = /^~(?=\/)|\$(?:\{([A-Za-z_]\w*)\}|([A-Za-z_]\w*))/g;

export function torquePlaces(options: readonly Option[], isArray: boolean): Places {
  const suffix = isArray ? '-"$PBS_ARRAYID"' : '';
  const stream = (letter: Letter): Stream => {
    const path = pathOf(options, letter) ?? '';
    const name = `"\${PBS_JOBNAME${isArray ? '%-*' : ''}}".${letter}${sequenceNumber}${suffix}`;
    const word = filledWord(path, torquePattern, ([typed, braced, bare]) =>
      typed === '~' ? homeWord(typed) : `"\${${braced ?? bare}:-}"`,
    );
    const whole = /^(?:~\/|\$\{?(?:HOME|PBS_O_HOME|PBS_O_WORKDIR)\b)/.test(path) ? word : fromSubmitFolder(path, word);
    // The task's number is added to a file's name, and not to a folder's.
    const added = suffix && path !== '/dev/null' && !path.endsWith('/') ? `"$([ -d ${whole} ] || echo ${suffix})"` : '';
    return defaultStream(options, letter, name) ?? { path: whole + added, inFolder: name, appends: false };
  };
  const start = lastOf(options, '-d')?.value;
  return { start: start ? quote(start) : '"$HOME"', input: null, ...joined(options, stream) };
}
