/** A run file's text as it may leave the database: without its webhook's address. */
import { UserError } from '../model/errors';
import { placeholderFor, runInPlaceholder, withoutAddresses } from '../model/notify/settings';
import { type Field, parseYaml } from './yaml-field';

/** Text that cannot be read stays as it is: nothing is ever run from it, and its reader says what is wrong. */
function replaced(typed: string, path: readonly string[], replace: (field: Field) => string | null): string {
  // A key may also be spelt with escapes.
  if (!/notify|\\/.test(typed)) return typed;
  const text = typed.replace(/\r\n?/g, '\n');
  try {
    let field: Field | undefined = parseYaml(text, '');
    for (const key of path) field = field?.entries('').find(([name]) => name === key)?.[1];
    const fresh = field && !field.isEmpty ? replace(field) : null;
    if (!field || fresh === null) return typed;
    const [from, to] = field.span;
    return text.slice(0, from) + fresh + text.slice(from + text.slice(from, to).trimEnd().length);
  } catch (error) {
    if (error instanceof UserError) return typed;
    throw error;
  }
}

const webhook = ['notify', 'webhook'];

/** One that was put in a comment, to turn it off, is still a secret. */
const withoutOldAddresses = (text: string) =>
  text.replace(/#.*/g, (comment) => (comment.includes('webhook') ? withoutAddresses(comment) : comment));

/** Puts back, in each such comment that has not been edited, the address that it has in the original. */
export function withOldAddressesBack(text: string, original: string): string {
  const comments = new Map(original.match(/#.*/g)?.map((comment) => [withoutOldAddresses(comment), comment]));
  return text.replace(/#.*/g, (comment) => comments.get(comment) ?? comment);
}

/** For the page, which may send it back. */
export function withHiddenWebhook(text: string, run: string): string {
  const hide = (field: Field) => (field.text('').toLowerCase() === 'off' ? null : placeholderFor(run));
  return withoutOldAddresses(replaced(text, webhook, hide));
}

/** The same for a text before it was shown and after it was sent back. */
export const asSentBack = (text: string) =>
  withoutOldAddresses(replaced(text, webhook, (field) => JSON.stringify(field.text('')))).replace(/\r\n/g, '\n');

export function withWebhookBack(text: string, addressOf: (run: string) => string | null | undefined): string {
  return replaced(text, webhook, (field) => {
    const run = runInPlaceholder(field.text(''));
    const address = run && addressOf(run);
    return address ? JSON.stringify(address) : null;
  });
}

/** For a run's folder. The address goes first, since it may be an alias of one that is written elsewhere. */
export const withoutNotify = (text: string) => replaced(withHiddenWebhook(text, 'none'), ['notify'], () => '{}');
