import { useEffect, useEffectEvent } from 'react';
import { stateOfCell } from '@/server/model/attempt/states';
import { membersOf, stepName } from '../steps/members';
import { changeAddress, openChunk, showStep } from './address';
import type { RunScope } from './scope';
import { tabsOf } from './tabs';

const help = [
  ['f', 'next failure'],
  ['r', 'resume'],
  ['h', 'hold'],
  ['l', 'release'],
  ['k', 'kill'],
  ['Esc', 'close'],
];

/** An action's key presses its button: the open chunk's, or else the run's. */
export function Keys({ scope: { whole, run, grid, opened } }: { scope: RunScope }) {
  const tabs = tabsOf({ whole, run });
  const onKey = useEffectEvent(({ key, target, ctrlKey, metaKey, altKey }: KeyboardEvent) => {
    const isTyping =
      target instanceof Element &&
      target.closest('input:not([type=checkbox]), textarea, select, [role$=dialog], [role=menu]');
    if (isTyping || ctrlKey || metaKey || altKey || !/^[1-9frhlk]$/.test(key)) return;
    if (Number(key)) {
      const tab = tabs[Number(key) - 1];
      return tab && changeAddress({ tab });
    }
    if (key !== 'f')
      return document
        .querySelector<HTMLElement>(`[aria-label="${opened ? 'Chunk' : 'Run'} actions"] [aria-keyshortcuts=${key}]`)
        ?.click();
    const after = (chunk: number) =>
      grid.cells.findIndex((cell, i) => i >= chunk && stateOfCell(cell) === 'failed') + 1;
    const next = after(opened ?? 0);
    const members = membersOf(whole);
    const here = members.indexOf(run);
    const other = [...members.slice(here + 1), ...members.slice(0, here)].find(({ counts }) => counts.failed > 0);
    if (!next && other) showStep(stepName(other));
    else openChunk(next || after(0) || opened);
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
    </p>
  );
}
