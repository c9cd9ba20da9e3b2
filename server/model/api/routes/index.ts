/** Every JSON route. The pages and the commands import only types from here, which keeps zod out of their bundles. */
import { actionRoutes } from './actions';
import { adoptRoutes } from './adopt';
import { chartRoutes } from './charts';
import { chunkRoutes } from './chunks';
import { clusterRoutes } from './clusters';
import { collectRoutes } from './collect';
import { contentRoutes } from './contents';
import { costRoutes } from './cost';
import { jobRoutes } from './jobs';
import { newsRoutes } from './news';
import { notifyRoutes } from './notify';
import { reportRoutes } from './report';
import { runRoutes } from './runs';
import { seriesRoutes } from './series';
import { serverRoutes } from './server';

export const routes = {
  ...runRoutes,
  ...actionRoutes,
  ...chunkRoutes,
  ...contentRoutes,
  ...adoptRoutes,
  ...chartRoutes,
  ...seriesRoutes,
  ...costRoutes,
  ...collectRoutes,
  ...clusterRoutes,
  ...jobRoutes,
  ...newsRoutes,
  ...notifyRoutes,
  ...reportRoutes,
  ...serverRoutes,
};

export type Routes = typeof routes;
export type RouteName = keyof Routes;
