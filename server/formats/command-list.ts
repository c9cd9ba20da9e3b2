/** A file of commands, one to a line, as GNU parallel takes it. */
import { badInput } from '../model/errors';
import { shortened } from '../model/text';

// A chunk gets its line as a variable, and Linux limits those.
const longestLine = 30_000;

const partOfBlock = /^(?:done|fi|esac|do|then|else|[})])\s*(?:[;<>|&#].*)?$/;
const onlyPrepares = /^(?:(?:cd|export|module|ml|source|\.|conda activate)\s[^;&|]*|\w+=\S*)$/;

export function parseCommandList(text: string, file: string): { commands: string[]; warnings: string[] } {
  const commands: string[] = [];
  const warnings: string[] = [];
  let begun = '';
  for (const [i, typed] of [...text.split(/\r\n?|\n/), ''].entries()) {
    const line = (begun + typed).trim();
    const at = `${file}:${i + 1}`;
    if (line.startsWith('#')) continue;
    // As in a shell, a backslash at the end goes on in the next line.
    begun = /(?<!\\)(?:\\\\)*\\$/.test(typed) ? (begun + typed).slice(0, -1) : '';
    if (Buffer.byteLength(line) > longestLine)
      throw badInput(`${at}: a command has at most ${longestLine.toLocaleString('en')} bytes. Put it in a script.`);
    if (begun || line === '') continue;
    const shown = JSON.stringify(shortened(line, 60));
    if (partOfBlock.test(line))
      throw badInput(`${at}: ${shown} is part of a block, but each line runs alone. Write the block on one line.`);
    if (onlyPrepares.test(line) && warnings.length < 5)
      warnings.push(`${at}: ${shown} is a chunk of its own, and does nothing for the others. Move it to "setup".`);
    commands.push(line);
  }
  if (commands.length === 0) throw badInput(`${file} has no command: every line is blank or a comment.`);
  return { commands, warnings };
}
