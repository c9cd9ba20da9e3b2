/** Whether the files of a result are still what a run wrote. It changes none of them. */
import { basename, dirname, join } from 'node:path';
import type { Presence, Result } from '../../model/run/collection';
import type { Written, WrittenStore } from '../../store/written';
import type { Disk } from './disk';

// A page asks often, so of a large folder it is told about the first files.
const filesInAGlance = 2000;

export class ResultFiles {
  constructor(
    readonly written: WrittenStore,
    private readonly disk: Disk,
  ) {}

  /** The name under which a result is recorded, by whichever path its folder was given. */
  placeOf(path: string): string {
    return join(this.disk.realPath(dirname(path)), basename(path));
  }

  of(run: string, { path }: Pick<Result, 'path'>, limit?: number): Written[] {
    return this.written.of(run, this.placeOf(path), limit);
  }

  /** `trustsTimes`: a file whose size and time are unchanged is not read. */
  async isIntact(file: Written, trustsTimes = false): Promise<boolean> {
    const { path, bytes, checksum, changedAt } = file;
    if (this.disk.sizeOf(path) !== bytes) return false;
    // With only a size to go by, a file that two runs claim may be either's.
    if (checksum === null) return this.written.at(path).length === 1;
    if (trustsTimes && this.disk.changedAt(path) === changedAt) return true;
    const content = await this.disk.contentOf(path);
    const isStillRecorded = this.written.at(path).some((one) => one.run === file.run && one.checksum === checksum);
    if (content.checksum === checksum && content.changedAt !== changedAt && isStillRecorded)
      this.written.save([{ ...file, changedAt: content.changedAt }]);
    return content.checksum === checksum;
  }

  /**
   * `glance`, for a page, checks the sizes and times of its first files, and `each`, for a download, those of all.
   * `read` checks every byte, as is needed before chunks are deleted.
   */
  async presenceOf(run: string, result: Result, how: 'glance' | 'each' | 'read'): Promise<Presence> {
    if (this.disk.sizeOf(result.path) === undefined) return 'gone';
    const files = this.of(run, result, how === 'glance' ? filesInAGlance : undefined);
    for (const file of files) if (!(await this.isIntact(file, how !== 'read'))) return 'changed';
    return files.length > 0 ? 'there' : 'changed';
  }
}
