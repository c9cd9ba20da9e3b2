import type { Host } from '../../hosts/host';
import { readEnds } from '../../hosts/read-files';
import { quote } from '../../model/text';
import { findLeftovers, findWithin, moveKept, presenceOfMerged, sizesOf } from './kept';
import { logOf } from './layout';
import { readArrays, readHolds, readRuns, readTraces } from './read';
import type { RunFolder } from './run-folder';
import {
  askToStop,
  checkKeeper,
  erase,
  isWhole,
  markDone,
  publish,
  revoke,
  stage,
  takeOver,
  writeHolds,
} from './stage';
import { StatusReader } from './status-reader';

/** A run's folder on a host, reached through its shell. */
export function remoteFolder(host: Host, folder: string): RunFolder {
  const status = new StatusReader(host, folder);
  return {
    publish: (runs, uploads) => publish(host, folder, runs, uploads),
    exists: async () => (await host.run(`[ -e ${quote(folder)} ]`)).code === 0,
    isWhole: (run) => isWhole(host, run),
    readRuns: () => readRuns(host, folder),
    readArrays: (after) => readArrays(host, folder, after),
    takeOver: (run) => takeOver(host, run),
    stage: (run, staging) => stage(host, run, staging),
    revoke: (attempts) => revoke(host, folder, attempts),
    askToStop: (attempts) => askToStop(host, folder, attempts),
    readReports: (known, unknown) => status.read(known, unknown),
    keepOnly: (isWanted) => status.keepOnly(isWanted),
    readTraces: (attempts) => readTraces(host, folder, attempts),
    readLogEnds: (attempts, bytes) =>
      readEnds(
        host,
        attempts.map((attempt) => logOf(folder, attempt)),
        bytes,
      ),
    markDone: (run, attempts) => markDone(host, run, attempts),
    writeHolds: (run, holds) => writeHolds(host, run, holds),
    readHolds: () => readHolds(host, folder),
    findLeftovers: (run) => findLeftovers(host, run),
    moveKept: (run, attempts) => moveKept(host, run, attempts),
    findWithin: (within, paths) => findWithin(host, within, paths),
    presenceOfMerged: (run) => presenceOfMerged(host, run),
    sizesOf: (paths) => sizesOf(host, paths),
    checkKeeper: (run, lastArray) => checkKeeper(host, run, lastArray),
    erase: (run, lastArray, what) => erase(host, run, lastArray, what),
  };
}
