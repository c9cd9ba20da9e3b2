/** Which keys fit at the caret. The text is seldom valid YAML while it is typed, so this goes by indents and brackets. */
import { keysUnder } from '../../server/model/run/keys';

interface Open {
  indent: number;
  key: string;
  /** What is indented below it is text, such as a command. */
  hasText: boolean;
}

const blockKey = /^(["']?)([^\s"'#{[][^:]*?)\1:(?:\s+(?:&\S+\s*)?(.*))?$/;
const flowToken = /"(?:\\.|[^"\\])*"(?!:)|'[^']*'(?!:)|(?<!\S)#.*|[{}[\],]|["']?([\p{L}\p{N}_.-]+)["']?:(?!\S)/gu;

/** Every key, after those that it lies in. */
function keyPaths(text: string): string[][] {
  const paths: string[][] = [];
  const block: Open[] = [];
  /** For each open bracket, the key within it that was read last. */
  const flow: string[] = [];
  const note = () => paths.push([...block.map(({ key }) => key), ...flow]);
  for (const line of text.split('\n')) {
    let rest = line.trim();
    if (flow.length === 0) {
      if (rest === '' || rest.startsWith('#')) continue;
      const indent = line.search(/\S/);
      while ((block.at(-1)?.indent ?? -1) >= indent) block.pop();
      if (block.at(-1)?.hasText) continue;
      const [, , key, value = ''] = blockKey.exec(rest) ?? [];
      if (key !== undefined) {
        block.push({ indent, key, hasText: /^[^#{[]/.test(value) });
        note();
        rest = value;
      }
      if (!/^[{[]/.test(rest)) continue;
    }
    for (const [token, key] of rest.matchAll(flowToken)) {
      if (token === '{' || token === '[') flow.push('');
      else if (token === '}' || token === ']') flow.pop();
      else if (token === ',' && flow.length > 0) flow[flow.length - 1] = '';
      else if (key !== undefined && flow.at(-1) === '') {
        flow[flow.length - 1] = key;
        note();
      }
    }
  }
  return paths;
}

const marker = '__caret__';

export interface Completion {
  /** Where the key begins. It ends at the caret. */
  from: number;
  choices: [key: string, hint: string][];
}

/** The keys that begin with what is before the caret, less those that are there already. */
export function completionAt(text: string, caret: number): Completion | null {
  let from = caret;
  while (/\w/.test(text[from - 1] ?? '')) from--;
  const head = text.slice(0, from);
  const tail = text.slice(caret);
  if (/^[\w:]/.test(tail)) return null;
  const paths = keyPaths(`${head}${marker}: ${tail}`);
  const parents = paths.find((path) => path.at(-1) === marker)?.slice(0, -1);
  if (!parents) return null;
  const given = new Set(paths.map((path) => path.join('\n')));
  const typed = text.slice(from, caret).toLowerCase();
  const choices = keysUnder(parents).filter(
    ([key]) => key.toLowerCase().startsWith(typed) && !given.has([...parents, key].join('\n')),
  );
  return choices.length > 0 ? { from, choices } : null;
}
