/** Finds secrets in users' text, by the names that they are given and by their looks, and masks them. */
import { looksSecret } from './cluster/origin';

export const mask = '•••••';

/** A shorter value is masked where it is named, and not wherever it occurs: it may well be an ordinary word. */
const minSoughtLength = 6;
const maxSought = 500;
/** So much of a secret's start is enough to know it in a line that was cut short. */
const cutLength = 8;
/** A line of this length may have been cut with no sign of it. */
const minCutLine = 200;

/** `wandbApiKey` and `--api-key` as a variable would have them. */
const asVariable = (name: string) => name.replace(/(?<=[a-z])(?=[A-Z])|[-.]+/g, '_').toUpperCase();

const alsoSecret = /_(?:PWD|PAT)$|WEBHOOK|SIGNATURE$|^SIG$|AUTHORIZATION/;
/** A language model's tokens, and the places where secrets are kept. */
const harmlessName = /TOKENS|TOKENI[SZ]|TOKEN_IDS?$|_(?:FILE|PATH|DIR)$|(?:LOW|HIGH|BAND|BY|COM)_?PASS/;
/** A switch, a small number, or the name of something that holds the secret. */
const harmlessValue = /^(?:true|false|yes|no|on|off|none|null|\d{1,3}|[|>][+-]?|\$\w+|\$[{(].*|[`•].*|)$/is;

/** It may as well be the key of a dictionary or of a sort, and only the value tells. */
const unsureName = /^(?!.*(?:API|ACCESS|PRIVATE|SECRET|LICEN[CS]E)).*(?:^|_)KEY(?:$|_)/;
const unlikeAWord = /^(?:.{20}|(?=.*\d).{8})/s;

function isSecretName(name: string): boolean {
  const variable = asVariable(name);
  return (looksSecret(variable, '') || alsoSecret.test(variable)) && !harmlessName.test(variable);
}

const isSecret = (name: string, value: string) =>
  isSecretName(name) && !harmlessValue.test(value) && (unlikeAWord.test(value) || !unsureName.test(asVariable(name)));

/** The ways in which a name leads up to its value. */
const naming = new RegExp(
  [
    // `--name value`, also on the next line or in a list
    /(?<![\w.-])(--?[a-z][\w.-]{0,80})(?:[ \t]+(?:\\\n[ \t]*)?|["']?, *)(?![-=:\s]|["']-)/,
    /\b(?:setenv|config(?:ure)? set)[ \t]+([\w.]{1,80})[ \t]+/,
    // `NAME=value`, `"name": value`, `name <- value` and `${NAME:-value}`
    /(?<![\w.-])(-{0,2}[a-z_][\w.-]{0,80})(?:\\?["'])?\]?[ \t]*(?:(?:=|<-)[ \t]?|:[ \t]+|:[-=]|:(?=\\?["']))/,
  ]
    .map(({ source }) => source)
    .join('|'),
  'gi',
);

const valueLead = /(?:&[\w-]+ +)?(?:\\?["'])?(?:(?:Bearer|Basic|Token) +)?/iy;
/** In quotes, which a cut line may never close; or else one word. */
const quotedOrWord = /(?<=\\")[^\\\n]*|(?<=")(?:[^"\\\n]|\\.)*|(?<=')[^'\n]*|\$[{(]|[^\s"']*[^\s"',;)\]}]/y;
/** A line of YAML gives all its words to its key. */
const restOfLine = /(?<=^[ \t]+[\w.-]+:[ \t]+)[^\s"'].*?(?=[ \t]+#|$)/my;

function matchAt(pattern: RegExp, text: string, index: number): string | undefined {
  pattern.lastIndex = index;
  return pattern.exec(text)?.[0];
}

/** Each finds a secret by itself, with what it is called in the list of what was masked. */
const shapes: [what: string, pattern: RegExp][] = [
  ['a private key', /-----BEGIN [A-Z ]*PRIVATE KEY-----[^]*?(?:-----END [A-Z ]*PRIVATE KEY-----|$)/g],
  ['a password in an address', /(?<=:\/\/[^/\s:@]{0,100}:)[^/\s]+(?=@)/g],
  ['a token in an address', /(?<=https?:\/\/)[\w-]{20,}(?=(?::[^/\s]*)?@)/g],
  [
    "a webhook's address",
    /(?<=https?:\/\/(?:hooks\.slack\.com|discord(?:app)?\.com\/api\/webhooks|[\w.-]{1,60}\.webhook\.office\.com|api\.telegram\.org|ntfy\.sh|hc-ping\.com)\/)[^\s"']+/g,
  ],
  [
    'a token',
    /\b(?:hf_[a-zA-Z\d]{20,}|gh[pousr]_\w{20,}|github_pat_\w{20,}|glpat-[\w-]{20,}|sk-[\w-]{20,}|xox[a-z]-[\w-]{10,}|wandb_v1_\w{20,}|A[KS]IA[A-Z\d]{16}|AIza[\w-]{30,}|eyJ[\w-]{10,}\.[\w-]{10,}\.[\w-]*)/g,
  ],
  ['a token', /(?<=\bBearer )[\w.~+/=-]{12,}|(?<=\bwandb login (?:--[\w-]{1,20} ){0,3})\w[\w-]{19,}/g],
  [
    'a password',
    /(?<=\bsshpass -p ?["']?|\b(?:curl|wget) [^\n]{0,300}(?<= )(?:-u ?|--user[ =])["']?[^\s:]{1,100}:|\bmysql\w{0,6} [^\n]{0,300}(?<= )-p["']?|\b(?:docker|podman|registry) login [^\n]{0,300}(?<= )-p ["']?)[^\s"']+/g,
  ],
];

/** Most text has none of these, and is spared the search. A list of commands has 100,000 lines. */
const anySign =
  /tok|secret|pass|cred|key|auth|jwt|cookie|pwd|pat|hook|sig|:\/\/|hf_|gh._|sk-|xox|wandb|A.IA|AIza|eyJ|bearer|curl|wget|mysql|login/i;

type Replace = (what: string, secret: string) => string;

function replaceNamed(text: string, replace: Replace): string {
  let result = '';
  let from = 0;
  for (const match of text.matchAll(naming)) {
    const name = match[1] ?? match[2] ?? match[3] ?? '';
    if (match.index < from || !isSecretName(name)) continue;
    const named = match.index + match[0].length;
    const start = named + (matchAt(valueLead, text, named)?.length ?? 0);
    const secret = matchAt(restOfLine, text, start) ?? matchAt(quotedOrWord, text, start) ?? '';
    if (!isSecret(name, secret)) continue;
    result += text.slice(from, start) + replace(name, secret);
    from = start + secret.length;
  }
  return result + text.slice(from);
}

function replaceSecrets(text: string, replace: Replace): string {
  if (!anySign.test(text)) return text;
  const withoutShapes = shapes.reduce(
    (rest, [what, pattern]) =>
      rest.replace(pattern, (secret) => (harmlessValue.test(secret) ? secret : replace(what, secret))),
    text,
  );
  return replaceNamed(withoutShapes, replace);
}

export class Secrets {
  /** What has been masked so far, by name. */
  readonly masked = new Set<string>();
  private readonly sought = new Map<string, string>();

  /** From now on this value is masked wherever it occurs, as in an error that quotes it. */
  add(what: string, secret: string): void {
    if (secret.length < minSoughtLength || harmlessValue.test(secret) || this.sought.size >= maxSought) return;
    // As it is, in an address, and within YAML's two kinds of quotes.
    const forms = [
      secret,
      encodeURIComponent(secret.replace(/\p{Cs}/gu, '')),
      JSON.stringify(secret).slice(1, -1),
      secret.replaceAll("'", "''"),
    ];
    for (const form of forms) if (!this.sought.has(form)) this.sought.set(form, what);
  }

  /** Adds the secrets that this text holds. `name` is what it is the value of. */
  learn(text: string, name = ''): void {
    // Line by line, since a run file indents them.
    if (isSecret(name, text)) for (const line of text.split('\n')) this.add(name, line.trim());
    else replaceSecrets(text, (what, secret) => (this.add(what, secret), secret));
  }

  hide(text: string): string {
    const hidden = (what: string) => (this.masked.add(what), mask);
    const occurring = [...this.sought].filter(([secret]) => text.includes(secret.slice(0, cutLength)));
    let rest = text;
    // The longest first, since one may hold another.
    for (const [secret, what] of occurring.sort(([a], [b]) => b.length - a.length)) {
      rest = rest.replaceAll(secret, () => hidden(what));
      const at = rest.lastIndexOf(secret.slice(0, cutLength));
      const [start = '', afterGap] = at < 0 ? [] : rest.slice(at).split('…');
      const isCut = (afterGap !== undefined || text.length >= minCutLine) && start !== '' && secret.startsWith(start);
      if (isCut) rest = rest.slice(0, at) + hidden(what) + rest.slice(at + start.length);
    }
    return replaceSecrets(rest, hidden);
  }
}
