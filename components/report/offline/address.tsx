/**
 * In place of ui/address.ts and next/navigation. A page keeps its choices in its address, and shows one step. The report
 * shows all steps, so each has an address of its own, in memory.
 */
import { createContext, type ReactNode, use } from 'react';
import { createStore, useStore } from '../../data/store';
import type * as live from '../../ui/address';

const none = new URLSearchParams();
const addresses = createStore<ReadonlyMap<string, URLSearchParams>>(new Map());
const Step = createContext('');
/** The step that the reader is using. */
let current = '';

export const anchorOf = (step: string) => `step-${step}`;

/** A change that names a step is for that step, and any other for the one in use. One chunk is open at a time. */
export const setParameters: typeof live.setParameters = ({ step, ...change }) => {
  const target = step === undefined ? current : String(step ?? '');
  const next = new Map([[target, none], ...addresses.get()]);
  for (const [one, before] of next) {
    const own = one === target ? change : 'chunk' in change ? { chunk: null } : null;
    if (!own) continue;
    const given = Object.entries({ ...Object.fromEntries(before), ...own });
    next.set(one, new URLSearchParams(given.flatMap(([name, value]) => (value == null ? [] : [[name, `${value}`]]))));
  }
  addresses.set(next);
  if (step !== undefined) document.getElementById(anchorOf(target))?.scrollIntoView();
};

export const useSearchParams = () => useStore(addresses).get(use(Step)) ?? none;

/** Only dialogs that a report never opens lead to another page. */
export function useRouter(): never {
  throw new Error('A report has no other pages.');
}

export function Addressed({ step, children }: { step: string | null; children: ReactNode }) {
  const enter = () => void (current = step ?? '');
  return (
    <div
      className="contents"
      onPointerDownCapture={enter}
      onClickCapture={enter}
      onKeyDownCapture={enter}
      onChangeCapture={enter}
    >
      <Step value={step ?? ''}>{children}</Step>
    </div>
  );
}
