import type { Engine } from '../../engine/engine';
import type { Named } from '../../engine/runs/registry';
import type { z } from 'zod';
import type { ResultOf } from '../../model/api/calls';
import type { RouteName, Routes } from '../../model/api/routes';

/** The parts of a request that its route declares, checked and with their defaults filled in. */
type Checked<Route> = { [Part in keyof Route & ('params' | 'query' | 'body')]: z.output<Route[Part]> };

type Handler<Name extends RouteName> = (request: Checked<Routes[Name]>) => ResultOf<Name> | Promise<ResultOf<Name>>;

/** One handler for each route of a table. */
export type Handlers<Table> = { [Name in keyof Table & RouteName]: Handler<Name> };

/** The run that a command or a click acts on. */
export function runToActOn({ runs, clusters }: Engine, id: string): Named {
  const named = runs.select(id);
  clusters.allowLogin(named.whole.first.run.cluster);
  return named;
}
