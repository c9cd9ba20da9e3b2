/** Whether a value is a secret, by its name. The less sure the name, the more the value must look like one. */

/** `wandbApiKey` and `--api-key` as words: `WANDB API KEY`. */
const wordsOf = (name: string) => name.replace(/(?<=[a-z])(?=[A-Z])|[-._]+|(?=\d)/g, ' ').toUpperCase();

/** The places where secrets are kept, a language model's tokens, and filters. */
const harmlessName =
  / (?:FILE|PATH|DIR)$|TOKEN IDS?$|\b(?:PAD|[BE]OS|UNK|MASK|SEP|CLS|STOP) TOKEN|(?:LOW|HIGH|BAND|BY|COM) ?PASS\b/;

/** What one logs in to, or as. It makes a doubtful word after it sure. */
const owner =
  '(?:API|ACCESS|PRIVATE|SECRET|LICEN[CS]E|AUTH|HF|HUB|GITHUB|GITLAB|DB|SQL|FTP|SSH|SMTP|MAIL|PROXY|LOGIN|USER|ADMIN|ROOT)';

/** A switch, a small number, the start of a block of YAML, or what is masked already. */
export const isBlank = (value: string) =>
  /^(?:true|false|yes|no|on|off|none|null|\d{1,3}|[|>][+-]?|•.*|)$/is.test(value);

const isNumber = (value: string) => /^(?:[-+\d.,_]|(?<=\d)e(?=[-+]|\d{1,2}$))+$/i.test(value);
const isPath = (value: string) => /^(?:~|\.{0,2})\/[\w./-]*$/.test(value);
/** Also in brackets, as in `<pad>`. */
const isWord = (value: string) => /^[^\p{L}\d]*(?:\p{Lu}?\p{Ll}{0,19}|\p{Lu}{1,12})[^\p{L}\d]*$/u.test(value);
/** Made of words and short codes, as `sample_id1` and `*.nc` are. */
const isLabel = (value: string) =>
  value.split(/[\s_./*,-]/).every((piece) => /^(?:.{0,7}|\p{L}{0,19}\d{0,2})$/u.test(piece));

/** The first that fits a name says which of its values are harmless. In a list, as on an axis, words are expected. */
const kinds: [name: RegExp, isHarmless: (value: string, isListed: boolean) => boolean][] = [
  [new RegExp(`PASS(?:W|PHRASE)|${owner} ?(?:PASS|PWD?)\\b`), () => false],
  [
    new RegExp(`(?:SECRET|CREDENTIAL|COOKIE)S?\\b|AUTHORIZATION|WEBHOOK|JWT|${owner} ?(?:KEY|TOKEN|PAT)S?\\b`),
    (value, isListed) => isNumber(value) || (isListed && isWord(value)),
  ],
  [/(?:TOKEN|PASS|\bPWD?)\b/, (value) => isNumber(value) || isPath(value) || isWord(value)],
  [/\b(?:KEYS?|TOKENS|PAT|AUTH)\b/, (value) => isNumber(value) || isLabel(value)],
];

/** Tells the secrets among a name's values. Null if it has none. */
export function secretsNamed(name: string): ((value: string, isListed: boolean) => boolean) | null {
  const words = wordsOf(name);
  const isHarmless = kinds.find(([pattern]) => pattern.test(words))?.[1];
  if (!isHarmless || harmlessName.test(words)) return null;
  return (value, isListed) => !isBlank(value) && !isHarmless(value, isListed);
}
