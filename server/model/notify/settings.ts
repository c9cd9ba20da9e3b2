/** Where messages go. A webhook's address is a secret: whoever has it can post. */

export const channels = ['webhook', 'mail', 'command'] as const;
export type Channel = (typeof channels)[number];

export interface NotifyCommand {
  /** Shell code. */
  line: string;
  /** Of the file that names it. */
  folder: string;
}

export interface NotifySettings {
  webhook: string | null;
  mail: string | null;
  command: NotifyCommand | null;
}

export const noSettings: NotifySettings = { webhook: null, mail: null, command: null };

/** What may be shown of a webhook. Some services keep the secret in the first part of the host's name. */
export function siteOf(address: string): string {
  const { hostname } = new URL(address);
  return /^[\d.]+$/.test(hostname) ? hostname : hostname.replace(/^[^.]+\.(?=.+\.)/, '….');
}

/** What stands for a run's webhook wherever its run file is shown. */
export const placeholderFor = (run: string) => `hidden-as-in-${run}`;
export const runInPlaceholder = (text: string) => /^hidden-as-in-(\w+)$/.exec(text)?.[1];

/** For a run file that is being typed, and so may not be valid. The address must be typed again before it is used. */
export const withoutWebhooks = (text: string) =>
  text.replace(/\b(webhook["']?:\s*(?:[&>|]\S*\s+)?["']?)https?:\/\/[^\s"',}]+/g, `$1${placeholderFor('draft')}`);

/** For a complaint that may quote what was typed. */
export const withoutAddresses = (text: string) =>
  text.replace(/\b(https?:\/\/)(?!example\.org\/hook\b)[^\s"']+/gi, '$1…');
