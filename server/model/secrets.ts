/** Finds secrets in users' text, by the names that they are given and by their looks, and masks them. */
import { isBlank, secretsNamed } from './secret-names';

export const mask = '•••••';

/** A shorter value is masked where it is named, and not wherever it occurs: it may well be an ordinary word. */
const minSoughtLength = 6;
/** A shorter one is sought only as a word of its own, since it may be part of another by chance. */
const minUniqueLength = 12;
/** So much of a secret's start is enough to know it in a line that was cut short. */
const cutLength = 8;
/** A line of this length may have been cut with no sign of it. */
const minCutLine = 200;

/** The ways in which a name leads up to its value. */
const naming = new RegExp(
  [
    // `--name value`, also on the next line or in a list
    /(?<![\w.-])(--?[a-z][\w.-]{0,80})(?:[ \t]+(?:\\\n[ \t]*)?|["']?, *)(?![-=:\s]|["']-)/,
    /\b(?:setenv|config(?:ure)? set)[ \t]+([\w.]{1,80})[ \t]+/,
    // `NAME=value`, `"name": value`, `Name:value`, `name <- value` and `${NAME:-value}`
    /(?<![\w.-])(-{0,2}[a-z_][\w.-]{0,80})(?:\\?["'])?\]?[ \t]*(?:=|<-|:[-=]|:(?![:/?+]))[ \t]*/,
  ]
    .map(({ source }) => source)
    .join('|'),
  'gi',
);

const valueLead = /(?:&[\w-]+ +)?(?:\[ *)?(?:\\?["'])?(?:(?:Bearer|Basic|Token) +)?/iy;
/** In quotes, which a cut line may never close; or else one word. */
const quotedOrWord = /(?<=\\")[^\\\n]*|(?<=")(?:[^"\\\n]|\\.)*|(?<=')[^'\n]*|\$[{(]|[^\s"']*[^\s"',;)\]}]/y;
/** A line of YAML gives all its words to its key. */
const restOfLine = /(?<=^[ \t]+[\w.-]+:[ \t]+)[^\s"'].*?(?=[ \t]+#|$)/my;
/** In a word that opens with a single quote, or right after a variable's name under `env`. */
const withinLiteral = /(?<=(?<![\w'])'[^\s'"]{0,100}|(?<![\w-])[A-Z][A-Z\d_]{0,80}: +"?)/y;

function matchAt(pattern: RegExp, text: string, index: number): string | undefined {
  pattern.lastIndex = index;
  return pattern.exec(text)?.[0];
}

/** Each finds a secret by itself, with what it is called in the list of what was masked. */
const shapes: [what: string, pattern: RegExp][] = [
  ['a private key', /-----BEGIN [A-Z ]*PRIVATE KEY-----[^]*?(?:-----END [A-Z ]*PRIVATE KEY-----|$)/g],
  ['a password in an address', /(?<=:\/\/[^/\s:@]{0,100}:)[^/\s]+(?=@)/g],
  ['a token in an address', /(?<=https?:\/\/)[\w-]{20,}(?=(?::[^/\s]*)?@)/g],
  ['a signature in an address', /(?<=[?&](?:[\w-]{1,20}-)?sig(?:nature)?=)[^\s"'&]+/gi],
  [
    "a webhook's address",
    /(?<=https?:\/\/(?:hooks\.slack\.com|discord(?:app)?\.com\/api\/webhooks|[\w.-]{1,60}\.webhook\.office\.com|api\.telegram\.org|ntfy\.sh|hc-ping\.com)\/)[^\s"']+/g,
  ],
  [
    'a token',
    /\b(?:hf_[a-zA-Z\d]{20,}|gh[pousr]_\w{20,}|github_pat_\w{20,}|glpat-[\w-]{20,}|sk-(?=[\w-]{0,200}[a-zA-Z\d]{16})[\w-]{20,}|xox[a-z]-[\w-]{10,}|wandb_v1_\w{20,}|A[KS]IA[A-Z\d]{16}|AIza[\w-]{30,}|eyJ[\w-]{10,}\.[\w-]{10,}\.[\w-]*)/g,
  ],
  ['a token', /(?<=\bBearer )[\w.~+/=-]{12,}|(?<=\bwandb login (?:--[\w-]{1,20} ){0,3})\w[\w-]{19,}/g],
  [
    'a password',
    /(?<=\bsshpass -p ?["']?|\b(?:curl|wget) [^\n]{0,300}(?<= )(?:-u ?|--user[ =])["']?[^\s:]{1,100}:|\blftp [^\n]{0,300}(?<= )(?:-u ?|--user[ =])["']?[^\s,]{1,100},["']?|\bmysql\w{0,6} [^\n]{0,300}(?<= )-p["']?|\b(?:docker|podman|registry) login [^\n]{0,300}(?<= )-p ["']?)[^\s"']+/g,
  ],
  [
    'a password for .netrc',
    /(?<=\b(?:machine\s+\S+|(?:machine\s+\S+|default)\s+login\s+\S+)\s+password\s{1,20}["']?)[^\s"']+/g,
  ],
];

/** Most text has none of these, and is spared the search. A list of commands has 100,000 lines. */
const anySign =
  /tok|secret|pass|cred|key|auth|jwt|cookie|pw|pat|hook|sig|:\/\/|hf_|gh._|sk-|xox|wandb|A.IA|AIza|eyJ|bearer|curl|wget|lftp|mysql|login/i;

type Replace = (what: string, secret: string) => string;

/** A variable or a command that holds the secret. In single quotes, a shell takes it as it is written. */
const isReference = (text: string, start: number, value: string) =>
  /^(?:\$\w+$|\$[{(]|`)/.test(value) && matchAt(withinLiteral, text, start) === undefined;

function replaceNamed(text: string, replace: Replace): string {
  let result = '';
  let from = 0;
  for (const match of text.matchAll(naming)) {
    const name = match[1] ?? match[2] ?? match[3] ?? '';
    const isSecret = match.index >= from && secretsNamed(name);
    if (!isSecret) continue;
    const named = match.index + match[0].length;
    const lead = matchAt(valueLead, text, named) ?? '';
    const start = named + lead.length;
    const secret = matchAt(restOfLine, text, start) ?? matchAt(quotedOrWord, text, start) ?? '';
    if (!isSecret(secret, lead.includes('[')) || isReference(text, start, secret)) continue;
    result += text.slice(from, start) + replace(name, secret);
    from = start + secret.length;
  }
  return result + text.slice(from);
}

function replaceSecrets(text: string, replace: Replace): string {
  if (!anySign.test(text)) return text;
  const withoutShapes = shapes.reduce(
    (rest, [what, pattern]) =>
      rest.replace(pattern, (secret, start: number) =>
        isBlank(secret) || isReference(rest, start, secret) ? secret : replace(what, secret),
      ),
    text,
  );
  return replaceNamed(withoutShapes, replace);
}

const suspectName =
  /TOKEN|SECRET|PASS(?:W|PHRASE|$|_)|CREDENTIAL|(?:^|_)(?:API|ACCESS|PRIVATE)?KEY(?:$|_)|(?:^|_)AUTH(?:$|_)|JWT|COOKIE/i;
const passwordInUrl = /:\/\/[^/\s]*:[^/\s]*@/;

/**
 * Whether the value of a job's variable must not be stored. That is all that a report would mask, and more: the user is
 * told of what was left out, so a doubt costs little.
 */
export function looksSecret(name: string, value: string): boolean {
  if (suspectName.test(name) || passwordInUrl.test(value)) return true;
  return secretsNamed(name)?.(value, false) === true || replaceSecrets(value, () => mask) !== value;
}

/** Neither within a word nor within a number. An escape such as `%3D` or `\n` ends a word. */
const boundary = /(?<![\p{L}\d]|\d\.)|(?![\p{L}\d]|\.\d)|(?<=%[\dA-F]{2}|\\[nt])/uy;
const isBoundary = (text: string, index: number) => matchAt(boundary, text, index) !== undefined;

export class Secrets {
  /** What has been masked so far, by name. */
  readonly masked = new Set<string>();
  /** What each is called. */
  private readonly sought = new Map<string, string>();
  /** By their first letters, since a table may have 100,000 of them. */
  private readonly alike = new Map<string, { lengths: Set<number>; secrets: string[] }>();

  /** From now on this value is masked wherever it occurs, as in an error that quotes it. */
  add(what: string, secret: string): void {
    if (secret.length < minSoughtLength) return;
    // As it is, in an address, and within YAML's two kinds of quotes.
    const forms = [
      secret,
      encodeURIComponent(secret.replace(/\p{Cs}/gu, '')),
      JSON.stringify(secret).slice(1, -1),
      secret.replaceAll("'", "''"),
    ];
    for (const form of forms) {
      if (this.sought.has(form)) continue;
      this.sought.set(form, what);
      const start = form.slice(0, minSoughtLength);
      const alike = this.alike.get(start) ?? { lengths: new Set(), secrets: [] };
      alike.lengths.add(form.length);
      alike.secrets.push(form);
      this.alike.set(start, alike);
    }
  }

  /** Adds the secrets that a script or a command holds. */
  learn(text: string): void {
    replaceSecrets(text, (what, secret) => (this.add(what, secret), secret));
  }

  /** Adds the secrets among the values of a variable or an axis, which no shell reads. */
  learnValues(name: string, values: readonly string[], isAxis = false): void {
    const isSecret = secretsNamed(name);
    for (const value of values) {
      // Line by line, since a run file indents them.
      if (isSecret?.(value, isAxis)) for (const line of value.split('\n')) this.add(name, line.trim());
      else this.learn(value);
    }
  }

  hide(text: string): string {
    const hidden = (what: string) => (this.masked.add(what), mask);
    let result = '';
    let from = 0;
    for (let at = 0; at + minSoughtLength <= text.length; at++) {
      const found = this.soughtAt(text, at);
      if (!found) continue;
      // Two that overlap get one mask.
      if (at >= from) result += text.slice(from, at) + hidden(this.sought.get(found.secret) ?? '');
      from = Math.max(from, at + found.length);
    }
    return replaceSecrets(result + text.slice(from), hidden);
  }

  /** The secret that starts here, and how much of it is there. */
  private soughtAt(text: string, at: number): { secret: string; length: number } | undefined {
    const alike = this.alike.get(text.slice(at, at + minSoughtLength));
    if (!alike) return undefined;
    // The longest first, since one may hold another.
    for (const length of [...alike.lengths].sort((a, b) => b - a)) {
      const secret = text.slice(at, at + length);
      const isApart = secret.length >= minUniqueLength || (isBoundary(text, at) && isBoundary(text, at + length));
      if (isApart && this.sought.has(secret)) return { secret, length: secret.length };
    }
    const gap = text.indexOf('…', at);
    const start = gap >= 0 ? text.slice(at, gap) : text.length >= minCutLine ? text.slice(at) : '';
    const secret = start.length >= cutLength && alike.secrets.find((one) => one.startsWith(start));
    return secret ? { secret, length: start.length } : undefined;
  }
}
