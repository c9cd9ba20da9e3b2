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

/** For a complaint that may quote what was typed. */
export const withoutAddresses = (text: string) =>
  text.replace(/\b(https?:\/\/)(?!example\.org\/hook\b)[^\s"']+/gi, '$1…');
