import type { Engine } from '../../engine/engine';
import { readJobLog } from '../../engine/jobs/job-log';
import { jobPage, memberPage, oneJob, selectionView } from '../../engine/views/job-page';
import { chosenJob } from '../../engine/views/jobs';
import type { jobPageRoutes } from '../../model/api/routes/job-page';
import type { Handlers } from './handler';

export function jobPageHandlers({ clusters, runs }: Engine): Handlers<typeof jobPageRoutes> {
  return {
    'GET /jobs/page': ({ query }) => jobPage(clusters, runs, query),
    'GET /jobs/members': ({ query }) => memberPage(clusters, query),
    'GET /jobs/one': ({ query }) => oneJob(clusters, query.key),
    'GET /jobs/log': ({ query }) => {
      const cluster = clusters.find(query.cluster);
      return readJobLog(cluster, chosenJob(cluster, query), query);
    },
    'POST /jobs/count': ({ body }) => selectionView(clusters, runs, body),
  };
}
