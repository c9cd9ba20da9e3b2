/** Puts a source's evidence before the judge. */
import { type ChunkEvidence, type ChunkVerdict, type Circumstances, reconcileAdopted } from '../model/attempt/adopted';
import { onlyLog } from '../model/attempt/attempt';
import { readLogSigns } from '../model/attempt/log-signs';
import type { FolderReader } from './folder-reader';
import type { ChunkFiles } from './source';

export type JudgedChunk = ChunkVerdict & Pick<ChunkEvidence, 'info' | 'measured'> & { earlier?: JudgedChunk[] };

/** Only the logs of failures are read, and those chunks are judged again with them. */
export async function judgeChunks(
  chunks: readonly (ChunkFiles | undefined)[],
  files: FolderReader,
  circumstances: Circumstances,
): Promise<(JudgedChunk | undefined)[]> {
  const verdictOn = (evidence: ChunkFiles): JudgedChunk => ({
    ...reconcileAdopted(evidence, circumstances),
    info: evidence.info,
    measured: evidence.measured,
    earlier: evidence.earlier?.map(verdictOn),
  });
  const first = chunks.map((chunk) => chunk && verdictOn(chunk));
  const logs = chunks.map((chunk, i) => (first[i]?.state === 'failed' ? chunk?.log : undefined));
  const ends = await files.ends(logs);
  return first.map((verdict, i) => {
    const chunk = chunks[i];
    if (!chunk || !logs[i]) return verdict;
    return verdictOn({
      ...chunk,
      traces: onlyLog(readLogSigns(ends[i] ?? '')),
    });
  });
}
