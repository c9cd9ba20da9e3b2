/** One shell word that stands for exactly this text. */
export function quote(text: string): string {
  return `'${text.replaceAll("'", `'\\''`)}'`;
}

/** As `quote`, but a leading `~` is the home folder of the shell that reads it. */
export function quotePath(path: string): string {
  return path === '~' || path.startsWith('~/') ? `"$HOME"${quote(path.slice(1))}` : quote(path);
}

/** For a terminal, where a control character in someone's text would act as a command. */
export function printable(text: string): string {
  return text.replace(/[^\P{Cc}\n\t]/gu, '\uFFFD');
}

export function shortened(text: string, most: number): string {
  return text.length > most ? `${text.slice(0, most - 1)}…` : text;
}

/** A list for people to read: where it is cut, its last item says so. */
export function firstFew(items: readonly string[], most: number): string[] {
  return items.length > most ? [...items.slice(0, most), `and ${items.length - most} more`] : [...items];
}

/** A command's complaint, as one short line. */
export function oneLine(text: string): string {
  return shortened(text.trim().replace(/\s*\n\s*/g, ' · '), 500);
}

/** Two letters that have changed places are one mistake. */
function editDistance(a: string, b: string): number {
  let before: number[] = [];
  let row = Array.from({ length: b.length + 1 }, (_, j) => j);
  for (let i = 0; i < a.length; i++) {
    const next = [i + 1];
    for (let j = 0; j < b.length; j++) {
      const swapped = a[i] === b[j - 1] && a[i - 1] === b[j] ? (before[j - 1] ?? 0) + 1 : Infinity;
      next.push(Math.min((next[j] ?? 0) + 1, (row[j + 1] ?? 0) + 1, (row[j] ?? 0) + (a[i] === b[j] ? 0 : 1), swapped));
    }
    [before, row] = [row, next];
  }
  return row[b.length] ?? 0;
}

/** The choice that was most likely meant, if any is close. */
export function nearest(typed: string, choices: readonly string[]): string | null {
  const word = typed.slice(0, 40).normalize('NFKC').toLowerCase();
  const scored = choices.map((choice) => {
    const lower = choice.toLowerCase();
    const overlaps = word.length >= 3 && (lower.includes(word) || word.includes(lower));
    return { choice, distance: Math.min(editDistance(word, lower), overlaps ? 1.5 : Infinity) };
  });
  const [best] = scored.sort((a, b) => a.distance - b.distance);
  return best && best.distance <= Math.max(2, word.length / 3) ? best.choice : null;
}

/** To follow the sentence that says a name is unknown. Empty if no choice is close. */
export function didYouMean(typed: string, choices: readonly string[]): string {
  const guess = nearest(typed, choices);
  return guess === null ? '' : ` Did you mean ${JSON.stringify(shortened(guess, 300))}?`;
}

/** Text that a spreadsheet would run as a formula gets a leading apostrophe. */
export const asPlainCell = (text: string) =>
  /^[=+\-@\t\r]/.test(text) && Number.isNaN(Number(text)) ? `'${text}` : text;

function csvCell(value: Cell): string {
  const text = asPlainCell(String(value ?? ''));
  return /[,"\r\n]/.test(text) ? `"${text.replaceAll('"', '""')}"` : text;
}

export type Cell = string | number | null | undefined;

export const csvLine = (cells: readonly Cell[]) => `${cells.map(csvCell).join()}\n`;

/** Ends it with one full stop. */
export const sentence = (text: string) => text.replace(/\.?\s*$/, '.');

const collator = new Intl.Collator('en', { numeric: true });

/** For sorting: `a2` before `a10`, and numbers such as `-5`, `0.25` and `1e-3` by their value, before all words. */
export function naturally(a: string, b: string): number {
  const [x = 0, y = 0] = [a, b].map((text) => (/^-?[\d.]+(?:e[+-]?\d+)?$/i.test(text) ? Number(text) : Number.NaN));
  return Number(Number.isNaN(x)) - Number(Number.isNaN(y)) || x - y || collator.compare(a, b);
}
