/** What is sent when a run ends or needs its user. Users' scripts read the body, so it is only added to. */
import type { Counts, RunState } from '../attempt/states';

type Ending = Exclude<RunState, 'running'>;
export type RunNews = Ending | 'first-failure';

/** The body of a webhook's POST, and what a command reads. */
export interface Message {
  event: RunNews | 'login' | 'test';
  text: string;
  run: { id: string; name: string; state: RunState; total: number; counts: Counts };
}

/** Slack and Mattermost show the body's `text`. ntfy would show all of the JSON, unless it is given a template. */
export const webhookHeaders: Readonly<Record<string, string>> = {
  'Content-Type': 'application/json',
  'X-Template': 'yes',
  'X-Message': '{{.text}}',
};

/** Names a message before it is due, so that the relay and the server agree on it. `endings` are the whole's earlier ones. */
export const messageKey = (event: RunNews, endings: number) => `${event}.${event === 'first-failure' ? 0 : endings}`;

/** A mail's subject is the first line of the text. */
export const subjectOf = (text: string) => `[chunkwatch] ${text.split('\n', 1).join()}`;
