import type { Engine } from '../../engine/engine';
import { logOfJob } from '../../engine/jobs/job-log';
import { jobPage, memberPage, oneJob, selectionView } from '../../engine/views/job-page';
import { chosenJob } from '../../engine/views/jobs';
import type { jobPageRoutes } from '../../model/api/routes/job-page';
import type { Handlers } from './handler';

export function jobPageHandlers({ clusters, runs }: Engine): Handlers<typeof jobPageRoutes> {
  function logOf(choice: Parameters<typeof chosenJob>[1] & { cluster: string }) {
    const cluster = clusters.find(choice.cluster);
    return logOfJob(cluster, chosenJob(cluster, choice));
  }
  return {
    'GET /jobs/page': ({ query }) => jobPage(clusters, runs, query),
    'GET /jobs/members': ({ query }) => memberPage(clusters, query),
    'GET /jobs/one': ({ query }) => oneJob(clusters, query.key),
    'GET /jobs/log': async ({ query }) => (await logOf(query)).read(query),
    'GET /jobs/log/matches': async ({ query }) => (await logOf(query)).search(query),
    'POST /jobs/count': ({ body }) => selectionView(clusters, runs, body),
  };
}
