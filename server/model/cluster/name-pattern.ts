/** Patterns of job names, such as `reg_{region}_{year}`. `*` is any text, `?` one character, and `{part}` is kept. */
import { badInput } from '../errors';

export interface NamePattern {
  /** The names of its parts, in order. */
  parts: string[];
  /** With only `*` and `?`. It matches the same names. */
  glob: string;
  /**
   * The value of each part, none of them empty, or null for another name. Where a name can be cut in several ways, the
   * earlier part takes the most, as in Snakemake: `reg_north_east_1994` is the region `north_east`.
   */
  match(name: string): string[] | null;
}

const maxLength = 1000;
const example = "Example: 'reg_{region}_{year}'";

const isPart = (token: string) => token.length > 2 && token.startsWith('{');
const isOpen = (token = '') => token === '*' || isPart(token);

function checkParts(tokens: readonly string[]): void {
  for (const [i, token] of tokens.entries()) {
    if (token === '{' || token === '}')
      throw badInput(`The pattern has a "${token}" that belongs to no part. Write ? for a brace in a name. ${example}`);
    if (!isPart(token)) continue;
    if (!/^\{\p{L}[\p{L}\d_]*\}$/u.test(token))
      throw badInput(
        `${token} cannot name a part. Begin with a letter, and use only letters, digits and _. ${example}`,
      );
    if (tokens.indexOf(token) < i) throw badInput(`The pattern has ${token} twice. Rename one, or write * for it.`);
    const neighbour = [tokens[i - 1], tokens[i + 1]].find(isOpen);
    if (neighbour)
      throw badInput(`Nothing tells ${token} from the ${neighbour} beside it. Put the text that divides them between.`);
  }
}

/** A regular expression could take minutes over a long name, since it tries the same dead end again and again. */
function valuesIn(tokens: readonly string[], name: string): string[] | null {
  const letters = Array.from(name);
  /** For each open token: starting here or later, the rest cannot match. */
  const deadFrom = tokens.map(() => letters.length + 1);
  const from = (index: number, at: number): string[] | null => {
    const token = tokens[index];
    if (token === undefined) return at === letters.length ? [] : null;
    if (!isOpen(token))
      return at < letters.length && (token === '?' || token === letters[at]) ? from(index + 1, at + 1) : null;
    const shortest = token === '*' ? at : at + 1;
    for (let end = (deadFrom[index] ?? 0) - 1; end >= shortest; end--) {
      const rest = from(index + 1, end);
      if (rest) return token === '*' ? rest : [letters.slice(at, end).join(''), ...rest];
      deadFrom[index] = end;
    }
    return null;
  };
  return from(0, 0);
}

/** Throws an error for the user if the pattern is bad. */
export function readNamePattern(pattern: string): NamePattern {
  if (pattern.length > maxLength) throw badInput(`A pattern of names may have ${maxLength} characters at most.`);
  const tokens = pattern.match(/\{[^{}]+\}|./gsu) ?? [];
  checkParts(tokens);
  return {
    parts: tokens.filter(isPart).map((token) => token.slice(1, -1)),
    glob: tokens.map((token) => (isPart(token) ? '?*' : token)).join(''),
    match: (name) => valuesIn(tokens, name),
  };
}
