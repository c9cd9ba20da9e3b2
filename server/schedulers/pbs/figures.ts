import { slotsPerNode } from '../../model/run/resources';
import { readBytes, readClock, writeClock } from '../commands';
import { flaggedNumber, type Figure } from '../figures';
import { megabytes } from './requests';

const memoryFigure = (name: string): Figure => ({
  resource: 'memoryBytes',
  pattern: new RegExp(String.raw`(?<=(?:^| )-l *\S*?\b${name}=)\d+(?:[kmgt]?b|[kmgt])?\b`, 'gi'),
  read: readBytes,
  write: megabytes,
});

/** Torque also takes days, as in `2:12:00:00`. */
export const readWalltime = (text: string) => readClock(text.replace(/^(\d+):(?=\d+:\d+:)/, '$1-'));

export const figures: Figure[] = [
  memoryFigure('mem'),
  { ...memoryFigure('vmem'), role: 'further' },
  // For each process.
  {
    ...memoryFigure('pv?mem'),
    times: (resources) => flaggedNumber(resources, /\b(?:ppn|ncpus|procs)=(\d+)/g) ?? slotsPerNode(resources),
    role: 'further',
  },
  { resource: 'timeSeconds', pattern: /(?<=(?:^| )-l *\S*?\bwalltime=)[\d:]+/g, read: readWalltime, write: writeClock },
];
