import { useSearchParams } from 'next/navigation';
import { type ChunkQuery, useProfile } from '../../data/details';
import type { Filter } from '../filter';
import type { RunScope } from '../scope';
import { columnsOf } from './columns';

export const filterQuery = ({ state, cause, group }: Filter) => ({ states: state, cause, group });

/** The table's columns, and the query for its rows, as the address has them. */
export function useTable({ run, grid, filter }: RunScope) {
  const { phases = {}, metrics = {} } = useProfile(run.id).data ?? {};
  const columns = columnsOf(grid.axes, run.columns, Object.keys(phases), Object.keys(metrics));
  const parameters = useSearchParams();
  const query: ChunkQuery = {
    ...filterQuery(filter),
    sort: columns.find(({ key }) => key === parameters.get('sort'))?.key ?? 'index',
    order: parameters.get('order') === 'desc' ? 'desc' : 'asc',
  };
  return { columns, query };
}
