/** Splits a field as a shell would, at spaces outside quotes. Nothing is expanded. */
export function wordsIn(text: string): string[] {
  const words = text.match(/(?:'[^']*'|"[^"]*"|\S)+/g) ?? [];
  return words.map((word) => word.replace(/'([^']*)'|"([^"]*)"/g, '$1$2'));
}
