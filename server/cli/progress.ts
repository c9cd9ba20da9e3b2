import { printable } from '../model/text';
import { tell } from './output';

/** One line that is rewritten in a terminal; in a file, a new line now and then. */
export function progressPrinter() {
  const { isTTY, columns } = process.stderr;
  let last = { line: '', at: 0, trouble: null as string | null };
  const clear = () => isTTY && process.stderr.write('\r\x1b[K');
  const show = (line: string, trouble: string | null) => {
    clear();
    if (trouble && trouble !== last.trouble) tell(trouble);
    last.trouble = trouble;
    if (isTTY) process.stderr.write(printable(line).slice(0, (columns || 80) - 1));
    else if (line !== last.line && Date.now() - last.at > 10_000) {
      tell(line);
      last = { line, at: Date.now(), trouble };
    }
  };
  return { show, clear };
}
