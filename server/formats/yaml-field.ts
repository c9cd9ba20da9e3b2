/** Reads a YAML file field by field, so that every complaint has its file, line, cause and an example. */
import { type Document, isAlias, isMap, isNode, isScalar, isSeq, LineCounter, type Node, parseDocument } from 'yaml';
import { badInput, UserError } from '../model/errors';
import { withoutAddresses } from '../model/notify/settings';
import { didYouMean } from '../model/text';

export const singleLine = /^[^\p{Cc}]+$/u;

interface Origin {
  file: string;
  document: Document;
  lines: LineCounter;
}

/** With its parts, for text that the user did not type as a file. */
export class FieldError extends UserError {
  constructor(
    message: string,
    readonly path: string,
    readonly problem: string,
  ) {
    super('bad-input', message);
  }
}

export class Field {
  private readonly node: Node | null;

  constructor(
    private readonly origin: Origin,
    node: unknown,
    private readonly path: string,
    private readonly offset: number,
    private readonly defaults?: Field,
  ) {
    this.node = isAlias(node) ? (node.resolve(origin.document) ?? null) : isNode(node) ? node : null;
    if (isAlias(node) && !this.node) this.fail(`text that starts with * needs quotes. Example: "*${node.source}"`);
    if (this.node?.tag && this.node.tag !== 'tag:yaml.org,2002:str') {
      this.fail('text that starts with ! needs quotes, or YAML drops that word. Example: "! grep -q x file"');
    }
  }

  /** The line of its key. Within a block, that of the character with this index. */
  private line(index?: number): number {
    const { node } = this;
    const { lines } = this.origin;
    if (index === undefined || !isScalar(node) || node.type !== 'BLOCK_LITERAL') return lines.linePos(this.offset).line;
    return lines.linePos(node.range?.[0] ?? this.offset).line + this.text('').slice(0, index).split('\n').length;
  }

  /** The problem, after this field's place. */
  say(problem: string, index?: number): string {
    return `${this.origin.file}:${this.line(index)}: ${this.path && `${this.path}: `}${problem}`;
  }

  fail(problem: string, index?: number): never {
    // A webhook's address may have landed anywhere, even in a key.
    throw new FieldError(
      withoutAddresses(this.say(problem, index)),
      withoutAddresses(this.path),
      withoutAddresses(problem),
    );
  }

  /** Where its value is written, in the text with plain line ends. */
  get span(): [from: number, to: number] {
    const [from = this.offset, to = from] = this.node?.range ?? [];
    return [from, to];
  }

  get isEmpty(): boolean {
    return this.node === null || (this.isUnquoted && this.text('') === '');
  }

  get isUnquoted(): boolean {
    return isScalar(this.node) && this.node.type === 'PLAIN';
  }

  get isList(): boolean {
    return isSeq(this.node);
  }

  get isMap(): boolean {
    return isMap(this.node);
  }

  /** Exactly as typed: 007 stays 007, and 12:00:00 is no number. */
  text(example: string): string {
    if (!isScalar(this.node)) {
      this.fail(`expected one value, with quotes around it if it starts with [ or {. Example: ${example}`);
    }
    const text = this.node.source ?? '';
    if (text.includes('\0')) this.fail('text cannot hold a NUL character.');
    return text;
  }

  matching(pattern: RegExp, rule: string, example: string): string {
    const text = this.text(example);
    return pattern.test(text) ? text : this.fail(`${JSON.stringify(text.slice(0, 80))} ${rule}. Example: ${example}`);
  }

  /** With a reader that throws a `UserError`, which gets this field's place. */
  parsed<Value>(read: (text: string) => Value, example: string): Value {
    const text = this.text(example);
    try {
      return read(text);
    } catch (error) {
      if (error instanceof UserError) this.fail(error.message);
      throw error;
    }
  }

  count(example: string, most = Number.MAX_SAFE_INTEGER): number {
    const count = Number(this.matching(/^0*[1-9]\d*$/, 'is not a whole number above zero', example));
    return count <= most ? count : this.fail(`the limit is ${most.toLocaleString('en')}. Example: ${example}`);
  }

  oneOf<Choice extends string>(choices: readonly Choice[]): Choice {
    const text = this.text(choices[0] ?? '');
    return choices.find((choice) => choice === text.toLowerCase()) ?? this.fail(unknown('value', text, choices));
  }

  /** A single value counts as a list of one. */
  list(): Field[] {
    if (!isSeq(this.node)) return [this];
    return this.node.items.map((item) => this.child(item, this.path, item));
  }

  /** A map that also has those keys of another which it lacks. */
  over(defaults: Field): Field {
    return new Field(this.origin, this.node, this.path, this.offset, defaults);
  }

  entries(example: string): [key: string, value: Field][] {
    const own = this.ownEntries(example);
    return this.defaults ? [...new Map([...this.defaults.entries(example), ...own])] : own;
  }

  private ownEntries(example: string): [key: string, value: Field][] {
    if (this.isEmpty) return [];
    if (!isMap(this.node)) this.fail(`expected keys with values, with a space after each colon. Example: ${example}`);
    const own = new Map<string, Field>();
    const merged: [string, Field][] = [];
    for (const pair of this.node.items) {
      const key = this.child(pair.key, this.path, pair.key).text(example);
      const field = this.child(pair.value, this.path ? `${this.path}.${key}` : key, pair.key);
      if (own.has(key)) field.fail('this key is given twice. Remove one of them.');
      if (key !== '<<') own.set(key, field);
      else if (field.path.endsWith('<<.<<.<<.<<')) field.fail('these merges refer to each other.');
      else merged.push(...field.list().flatMap((part) => part.entries(example)));
    }
    return [...merged.filter(([key]) => !own.has(key)), ...own];
  }

  /** A key with nothing after it counts as left out. */
  keys<Key extends string>(known: readonly Key[], example: string): Partial<Record<Key, Field>> {
    const fields: Partial<Record<Key, Field>> = {};
    for (const [typed, field] of this.entries(example)) {
      const key = known.find((one) => one === typed) ?? field.fail(unknown('key', typed, known));
      if (!field.isEmpty) fields[key] = field;
    }
    return fields;
  }

  private child(node: unknown, path: string, place: unknown): Field {
    return new Field(this.origin, node, path, (isNode(place) ? place.range?.[0] : undefined) ?? this.offset);
  }
}

function unknown(what: string, typed: string, choices: readonly string[]): string {
  const pasted = pasteHint(typed);
  if (pasted) return pasted;
  const hint = /^[^:\s]+:\S/.test(typed) ? ' A colon needs a space after it.' : didYouMean(typed, choices);
  return `unknown ${what} ${JSON.stringify(typed.slice(0, 60))}.${hint} The ${what}s here are: ${choices.join(', ')}`;
}

const syntaxHints: Record<string, string> = {
  TAB_AS_INDENT: 'Indent with spaces. Example:\n  resources:\n    memory: 2G',
  BLOCK_AS_IMPLICIT_KEY:
    'Check the indentation; text that holds ": " needs quotes, or a block. Example:\n  command: |\n    echo "step: 1"',
  MULTIPLE_DOCS: 'Remove the second "---" line, and what follows it.',
};

const generalHint =
  'Check the indentation, brackets and quotes. Example:\n  command: |\n    ./run "$CHUNK_YEAR"\n  axes:\n    year: [1994, 1995]';

/** What text brings along when it is copied from a web page. */
function pasteHint(text: string): string | null {
  if (text.includes('\u00a0')) return 'There is a no-break space here, as in text from a web page. Type a plain space.';
  return /^```/m.test(text) ? 'Remove the lines that start with ```.' : null;
}

export function parseYaml(typed: string, file: string): Field {
  const lines = new LineCounter();
  // The failsafe schema leaves every value as text.
  const options = { schema: 'failsafe', lineCounter: lines, uniqueKeys: false, prettyErrors: false } as const;
  const text = typed.replace(/\r\n?/g, '\n');
  const document = parseDocument(text, options);
  const [error] = document.errors;
  if (error) {
    const { line } = lines.linePos(error.pos[0]);
    const hint =
      pasteHint(
        text
          .split('\n', line + 1)
          .slice(-3)
          .join('\n'),
      ) ??
      syntaxHints[error.code] ??
      generalHint;
    throw badInput(`${file}:${line}: ${withoutAddresses(error.message).split(';')[0]}. ${hint}`);
  }
  return new Field({ file, document, lines }, document.contents, '', document.contents?.range[0] ?? 0);
}

/** Whatever other keys there are. A key with nothing after it counts as left out. */
export const topKeyOf = (root: Field, key: string) =>
  (root.isMap ? root.entries('') : []).find(([name, field]) => name === key && !field.isEmpty)?.[1];
