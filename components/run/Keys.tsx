import { useEffect, useEffectEvent } from 'react';
import { membersOf, stepName } from '../steps/members';
import { toastError } from '../ui/Toasts';
import { changeAddress, openChunk, showStep } from './address';
import { useNextFailure } from './order';
import type { RunScope } from './scope';
import { tabsOf } from './tabs';

const help = [
  ['f', 'next failure'],
  ['Esc', 'close'],
  ['r', 'resume'],
  ['h', 'hold'],
  ['l', 'release'],
  ['k', 'kill'],
];

/** An action's key presses a button of whatever the user has singled out, and never one that reaches more. */
function aimOf({ selection, opened, filter }: RunScope) {
  if (selection.size > 0) return { buttons: 'Selection', what: 'the selection' };
  if (opened) return { buttons: 'Chunk', what: 'the open chunk' };
  return filter.state ? { buttons: 'Filter', what: 'what is shown' } : { buttons: 'Run', what: 'the whole run' };
}

export function Keys({ scope }: { scope: RunScope }) {
  const { whole, run, filter, opened } = scope;
  const tabs = tabsOf(scope);
  const aim = aimOf(scope);
  const failureAfter = useNextFailure(scope);

  async function openNextFailure() {
    const next = await failureAfter(opened ?? 0);
    const members = membersOf(whole);
    const here = members.indexOf(run);
    const other = [...members.slice(here + 1), ...members.slice(0, here)].find(({ counts }) => counts.failed > 0);
    if (!next && other && !filter.cause) showStep(stepName(other));
    else openChunk(next ?? (await failureAfter(0)) ?? opened);
  }

  const onKey = useEffectEvent(({ key, target, ctrlKey, metaKey, altKey }: KeyboardEvent) => {
    const isTyping =
      target instanceof Element &&
      target.closest('input:not([type=checkbox]), textarea, select, [role$=dialog], [role=menu]');
    if (isTyping || ctrlKey || metaKey || altKey || !/^[1-9frhlk]$/.test(key)) return;
    if (Number(key)) {
      const tab = tabs[Number(key) - 1];
      return tab && changeAddress({ tab });
    }
    if (key === 'f') return void openNextFailure().catch(toastError);
    document.querySelector<HTMLElement>(`[aria-label="${aim.buttons} actions"] [aria-keyshortcuts=${key}]`)?.click();
  });
  useEffect(() => {
    const listener = (event: KeyboardEvent) => onKey(event);
    addEventListener('keydown', listener);
    return () => removeEventListener('keydown', listener);
  }, []);
  return (
    <p className="caption hidden flex-wrap gap-x-4 px-1 md:flex">
      {[[`1–${tabs.length}`, 'tabs'], ...help].map(([key, what]) => (
        <span key={key}>
          <kbd className="rounded border bg-card px-1 font-sans">{key}</kbd> {what}
        </span>
      ))}
      <span className="-ml-2">· these act on {aim.what}</span>
    </p>
  );
}
