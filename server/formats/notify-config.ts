/** The `notify` of config.yaml. */
import { isMap } from 'yaml';
import { badInput } from '../model/errors';
import { type Channel, type NotifySettings, noSettings } from '../model/notify/settings';
import type { Home } from '../system/paths';
import { documentOf, setKeys, topKeysOf, writeConfig } from './config-file';
import { readNotify } from './notify';
import { FieldError } from './yaml-field';

export function readNotifyConfig(home: Home, text?: string): NotifySettings {
  return { ...noSettings, ...readNotify(topKeysOf(home, text).notify, home.root) };
}

/** Keeps the file's comments. A key that is left out stays, and an empty one goes. */
export function saveNotifyConfig(home: Home, typed: Partial<Record<Channel, string>>): void {
  topKeysOf(home);
  const document = documentOf(home);
  if (!isMap(document.contents)) document.contents = null;
  if (!isMap(document.get('notify'))) document.set('notify', document.createNode({}));
  setKeys(document, ['notify'], typed);
  const text = document.toString();
  try {
    readNotifyConfig(home, text);
  } catch (error) {
    // The line is of a text that is never written, so only the key is named.
    throw error instanceof FieldError ? badInput(`${error.path.replace('notify.', '')}: ${error.problem}`) : error;
  }
  writeConfig(home, text);
}
