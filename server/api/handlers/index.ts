import type { Engine } from '../../engine/engine';
import type { Routes } from '../../model/api/routes';
import type { Access } from '../access';
import { actionHandlers } from './actions';
import { adoptHandlers } from './adopt';
import { chartHandlers } from './charts';
import { chunkHandlers } from './chunks';
import { clusterHandlers } from './clusters';
import { collectHandlers } from './collect';
import { contentHandlers } from './contents';
import { costHandlers } from './cost';
import type { Handlers } from './handler';
import { jobHandlers } from './jobs';
import { newsHandlers } from './news';
import { notifyHandlers } from './notify';
import { reportHandlers } from './report';
import { runHandlers } from './runs';
import { seriesHandlers } from './series';
import { serverHandlers } from './server';

export function allHandlers(engine: Engine, access: Access, stop: () => void): Handlers<Routes> {
  const handlers = {
    ...runHandlers(engine),
    ...actionHandlers(engine),
    ...chunkHandlers(engine),
    ...contentHandlers(engine),
    ...adoptHandlers(engine),
    ...chartHandlers(engine),
    ...seriesHandlers(engine),
    ...costHandlers(engine),
    ...collectHandlers(engine, access),
    ...clusterHandlers(engine),
    ...jobHandlers(engine),
    ...newsHandlers(engine),
    ...notifyHandlers(engine),
    ...serverHandlers(access, stop),
  };
  return { ...handlers, ...reportHandlers(engine, handlers) };
}
