/** Changes a cluster's `relay` in config.yaml, and keeps all else that was typed there. */
import { isMap, isScalar } from 'yaml';
import type { RelaySetting } from '../model/api/cluster-views';
import { defaultEverySeconds } from '../model/cluster/relay';
import type { Home } from '../system/paths';
import { documentOf, editCluster, readEvery, spellOut } from './config-file';

/** Also of a relay that is off, so that the offer to turn it on names the true cost. Null is `never`. */
export function typedEverySeconds(home: Home, name: string): number | null {
  const document = documentOf(home);
  const path = ['clusters', name, 'relay', 'every'];
  for (let depth = 1; depth <= path.length; depth++) spellOut(document, path.slice(0, depth));
  const typed = document.getIn(path);
  const ms = typeof typed === 'string' && typed.trim() ? readEvery(typed.trim()) : 1000 * defaultEverySeconds;
  return ms === null ? null : ms / 1000;
}

export function saveRelay(home: Home, schedulers: readonly string[], name: string, setting: RelaySetting): void {
  const { enabled, every } = setting;
  const path = ['clusters', name, 'relay'];
  editCluster(home, schedulers, name, (document) => {
    spellOut(document, path);
    const before = document.getIn(path, true);
    if (!isMap(before)) {
      if (every === undefined) return document.setIn(path, String(enabled));
      const map = document.createNode({}, { flow: true });
      if (isScalar(before)) Object.assign(map, { comment: before.comment, commentBefore: before.commentBefore });
      document.setIn(path, map);
    }
    if (every !== undefined) document.setIn([...path, 'every'], every.trim());
    if (!enabled || document.hasIn([...path, 'enabled'])) document.setIn([...path, 'enabled'], String(enabled));
  });
}
