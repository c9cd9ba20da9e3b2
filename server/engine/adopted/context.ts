import { resubmit } from '../../schedulers/resubmit';
import { FolderReader } from '../../sources/folder-reader';
import type { SourceContext } from '../../sources/source';
import type { Cluster } from '../clusters/cluster';

export function contextOn({ host, remote, board, config, connection }: Cluster): SourceContext {
  return {
    host,
    config,
    jobs: board,
    files: new FolderReader(host, remote.here),
    submit: async (script, request) => resubmit(host, await connection.scheduler(), config.workdir, script, request),
    readNotice: (output) => connection.openScheduler?.readNotice?.(output) ?? null,
  };
}
