/** The `notify` of config.yaml and of a run file. No complaint quotes what was typed, which may be a secret. */
import { statSync } from 'node:fs';
import { dirname, resolve } from 'node:path';
import { channels, type NotifySettings, runInPlaceholder } from '../model/notify/settings';
import type { Field } from './yaml-field';

const example = 'notify: {webhook: https://example.org/hook, mail: me@example.org, command: ./tell.sh}';

function readWebhook(field: Field): string {
  const own = 'webhook: https://example.org/hook';
  const text = field.text(own).trim();
  if (runInPlaceholder(text))
    field.fail(`the address that this stands for is not known here. Type it. Example: ${own}`);
  if (/^https?:\/\/[^\s\p{C}]+$/iu.test(text) && URL.canParse(text)) return text;
  return field.fail(`this is not one whole web address. Example: ${own}`);
}

function readMail(field: Field): string {
  const own = 'mail: me@example.org';
  const text = field.text(own).trim();
  return /^\w[\w.+'=-]*@\w[\w.-]*$/.test(text) ? text : field.fail(`this is not one mail address. Example: ${own}`);
}

/** Only the keys that are given; `off` is null. `folder` is that of the file. */
export function readNotify(field: Field | undefined, folder: string): Partial<NotifySettings> {
  if (field?.entries(example).some(([key]) => !/^\w{1,12}$/.test(key)))
    field.fail(`its keys are ${channels.join(', ')}, each with a colon and a space after it. Example: ${example}`);
  const { webhook, mail, command } = field?.keys(channels, example) ?? {};
  const unlessOff = <Value>(one: Field, read: (one: Field) => Value) =>
    one.text(example).toLowerCase() === 'off' ? null : read(one);
  return {
    ...(webhook && { webhook: unlessOff(webhook, readWebhook) }),
    ...(mail && { mail: unlessOff(mail, readMail) }),
    ...(command && { command: unlessOff(command, (one) => ({ line: one.text(example), folder })) }),
  };
}

/** Every folder above it must let them in too. */
function othersMayRead(path: string, bits = 0o044): boolean {
  const mode = statSync(path, { throwIfNoEntry: false })?.mode ?? 0;
  return (mode & bits) !== 0 && (dirname(path) === path || othersMayRead(dirname(path), 0o011));
}

/** For a run file that holds a webhook's address: it is never uploaded, and the user is told if others can read it. */
export function exposureWarnings(field: Field, file: string, uploads: readonly { from: string }[]): string[] {
  const path = resolve(file);
  if (uploads.some(({ from }) => path === from || path.startsWith(`${from}/`)))
    field.fail(
      '"upload" would copy this file to the cluster, and its webhook is a secret. Move the webhook to config.yaml, or upload only the other files.',
    );
  const advice = 'Others can read this file, and its webhook is a secret. Use chmod 600, or move it to config.yaml.';
  return othersMayRead(path) ? [field.say(advice)] : [];
}
