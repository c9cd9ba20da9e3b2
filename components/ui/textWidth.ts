/** In em, in the pages' font. Digits are as wide as in a table. */
const widths: [RegExp, number][] = [
  [/[ijlI.,:;'|! ]/, 0.3],
  [/[ftr/()[\]]/, 0.42],
  [/[mwMW%@…]/, 0.95],
  [/\d/, 0.66],
  [/[A-Z]/, 0.73],
  [/\p{ASCII}|\p{Script=Latin}/u, 0.61],
];

/** The pixels that the widest of some texts takes, a little generously. It needs no font to have loaded. */
export function textWidth(texts: readonly string[], fontSize: number): number {
  const emOf = (letter: string) => widths.find(([pattern]) => pattern.test(letter))?.[1] ?? 1;
  const ems = texts.map((text) => [...text].reduce((sum, letter) => sum + emOf(letter), 0));
  return Math.ceil(fontSize * Math.max(0, ...ems));
}
