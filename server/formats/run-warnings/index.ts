/** What a valid run file says, and cannot do. Each warning names its line, and says what to write. */
import type { ClusterConfig } from '../../model/cluster/config';
import { membersOf } from '../../model/run/axes';
import type { RunSpec } from '../../model/run/run';
import { ladderWarnings } from './ladders';
import type { Reading } from './reading';
import { directiveWarnings, scriptWarnings } from './scripts';
import { sharingWarnings } from './sharing';
import { piecesOf } from '../shell-text';
import { valueWarnings } from './values';

export function runWarnings(file: Pick<Reading, 'name' | 'text' | 'keys'>, spec: RunSpec, cluster: ClusterConfig) {
  const reading: Reading = {
    ...file,
    spec,
    axes: spec.axes.flatMap(membersOf),
    pieces: { setup: piecesOf(spec.setup), command: piecesOf(spec.script ? '' : spec.command) },
  };
  const lineOf = (warning: string) => Number.parseInt(warning.slice(file.name.length + 1), 10);
  return [
    ...(spec.script ? [] : directiveWarnings(reading)),
    ...scriptWarnings(reading),
    ...valueWarnings(reading),
    ...sharingWarnings(reading, cluster),
    ...ladderWarnings(reading, cluster),
  ].sort((a, b) => lineOf(a) - lineOf(b));
}
