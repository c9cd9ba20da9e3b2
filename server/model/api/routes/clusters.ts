import { z } from 'zod';
import { clusterSettings, clusterView, finding, jobCheckView, relaySetting, relayView } from '../cluster-views';
import { folderRequest, folderView } from '../folder-views';
import { nothing, type RouteTable } from './route';

const params = z.object({ name: z.string() });
const answer = z.strictObject({
  id: z.number(),
  answer: z.string().max(4096).nullable().describe('Null cancels the login'),
});

export const clusterRoutes = {
  'GET /clusters': {
    summary: 'All clusters',
    result: z.array(clusterView),
  },
  'POST /clusters/reload': {
    summary: 'Reads config.yaml again, and gives all clusters',
    result: z.array(clusterView),
  },
  'GET /schedulers': {
    summary: "What a cluster's `scheduler` may be, besides auto",
    result: z.array(z.object({ name: z.string(), label: z.string() })),
  },
  'POST /folder': {
    summary: "What a folder holds, on a cluster or on the server's machine",
    body: folderRequest,
    result: folderView,
  },
  'GET /clusters/{name}/settings': {
    summary: "A cluster's entry in config.yaml",
    params,
    result: clusterSettings,
  },
  'POST /clusters/{name}/settings': {
    summary: 'Adds or changes a cluster in config.yaml',
    params,
    body: clusterSettings,
    result: clusterView,
  },
  'GET /clusters/{name}/relay': {
    summary: "A cluster's `relay` in config.yaml. While it is off, `everySeconds` is what it would have",
    params,
    result: relayView,
  },
  'POST /clusters/{name}/relay': {
    summary: "Turns a cluster's relay on or off, or changes its timer, in config.yaml",
    params,
    body: relaySetting,
    result: clusterView,
  },
  'POST /clusters/{name}/remove': {
    summary: 'Takes a cluster out of config.yaml',
    params,
    result: nothing,
  },
  'POST /clusters/{name}/login': {
    summary: "Logs in. Meanwhile, questions appear as the cluster's `prompt`",
    params,
    result: clusterView,
  },
  'POST /clusters/{name}/answer': {
    summary: "Answers the cluster's `prompt`",
    params,
    body: answer,
    result: nothing,
  },
  'POST /clusters/{name}/poll': {
    summary: 'Polls as soon as the pace allows',
    params,
    result: clusterView,
  },
  'POST /clusters/{name}/slots': {
    summary: 'Counts the free slots',
    params,
    result: clusterView,
  },
  'POST /clusters/{name}/doctor': {
    summary: 'Checks a cluster',
    params,
    result: z.array(finding),
  },
  'POST /clusters/{name}/doctor/job': {
    summary: 'Sends one tiny job to check a node, unless one is under way. It answers without waiting for the job',
    params,
    result: jobCheckView,
  },
  'GET /clusters/{name}/doctor/job': {
    summary: 'That job, with its findings once it has ended; null if there is none',
    params,
    result: jobCheckView.nullable(),
  },
  'POST /clusters/{name}/doctor/job/cancel': {
    summary: 'Cancels that job, and then deletes its folder',
    params,
    result: jobCheckView,
  },
} satisfies RouteTable;
