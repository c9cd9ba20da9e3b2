/**
 * The table's columns. A phone stacks a row's name, state and buttons, and only a wide table has room for the figures.
 * Unless it is very wide, the cluster stands beside the name.
 */
export const columns =
  'grid grid-cols-[2rem_minmax(0,1fr)] items-center pr-3 @xl:grid-cols-[2rem_minmax(0,1fr)_10rem_13rem] @4xl:grid-cols-[2rem_minmax(0,1fr)_10.5rem_6rem_5rem_8.25rem_13rem] @7xl:grid-cols-[2rem_minmax(0,1fr)_15rem_10rem_6.5rem_5.5rem_9rem_14rem]';

export const figureCell = 'hidden pl-2 text-right text-xs whitespace-nowrap tabular-nums @4xl:block';
export const clusterCell = 'hidden pl-4 text-xs wrap-anywhere @7xl:block';

/** From below the name to the row's end. */
export const underName = 'col-start-2 -col-end-1 pl-5';

export const errorText = 'font-mono [font-variant-ligatures:none]';
