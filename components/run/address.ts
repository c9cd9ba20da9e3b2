import { useSearchParams } from 'next/navigation';
import { useMemo } from 'react';
import { causes, chunkStates } from '@/server/model/attempt/states';
import { setParameters } from '../ui/address';
import { type Filter, onlyState } from './filter';
import { allTabs, type Tab } from './tabs';

interface Address extends Filter {
  tab: Tab;
  step: string | null;
  chunk: number | null;
}

/** Null removes a part. Only a change of tab is a step for the Back button. */
export const changeAddress = (change: Partial<Address>) => setParameters(change, change.tab !== undefined);

export const openChunk = (chunk: number | null) => changeAddress({ chunk });

/** Shows a step in the tabs, without the open chunk of the last. It is a step for the Back button too. */
export function showStep(step: string | null, change: Partial<Address> = {}): void {
  const isAnother = new URLSearchParams(location.search).get('step') !== step;
  setParameters({ step, ...change, chunk: change.chunk ?? null }, isAnother);
}

/** Puts the address in its usual form: the whole run's path, and the step. */
export function pinAddress(path: string, step: string | null): void {
  history.replaceState(null, '', path + location.search);
  changeAddress({ step });
}

export const clearFilter = () => changeAddress(onlyState(null));

/** What the address says to show. Parts that make no sense for this run are ignored. */
export function useAddress(total: number) {
  const parameters = useSearchParams();
  const oneOf = <T extends string>(name: string, known: readonly T[]) =>
    known.find((value) => value === parameters.get(name)) ?? null;
  const state = oneOf('state', chunkStates);
  const cause = state === 'failed' ? oneOf('cause', causes) : null;
  const group = cause && parameters.get('group');
  const chunk = Number(parameters.get('chunk'));
  return {
    tab: oneOf('tab', allTabs) ?? 'grid',
    filter: useMemo((): Filter => ({ state, cause, group }), [state, cause, group]),
    chunk: Number.isInteger(chunk) && chunk >= 1 && chunk <= total ? chunk : null,
  };
}
