/** Where OpenPBS (with PBS Professional) and Torque differ. */
import type { Resources } from '../../model/run/run';
import { present, withThrottle, writeClock } from '../commands';
import type { ArrayRequest } from '../scheduler';
import { openPbsStatuses, type Statuses, torqueStatuses } from './endings';
import { openPbsRequests, type Requests, torqueRequests } from './requests';

export interface Dialect {
  label: string;
  isTorque: boolean;
  statuses: Statuses;
  /** An element that the server no longer keeps shows its array's times and status as its own. */
  echoesArray: boolean;
  /** Chooses the server that all commands talk to. */
  serverVariable: string;
  /** The name that the user gave. */
  ownName(listed: string, task: number | null): string;
  /** Lists every element of an array in full, with no folding. */
  fullFlags: string;
  taskVariable: string;
  arrayOptions(request: ArrayRequest): string[];
  output: string;
  resourceOptions(resources: Resources): string[];
  throttleOptions(throttle: number | string): string;
}

const allOptions = ({ timeSeconds, queue, account }: Resources, { ours, extra }: Requests) =>
  present([
    ...ours,
    timeSeconds && `-l walltime=${writeClock(timeSeconds)}`,
    queue && `-q ${queue}`,
    account && `-A ${account}`,
    ...extra,
  ]);

export const openPbs: Dialect = {
  label: 'PBS',
  isTorque: false,
  statuses: openPbsStatuses,
  echoesArray: true,
  serverVariable: 'PBS_SERVER',
  ownName: (listed) => listed,
  fullFlags: '-t -f -w',
  taskVariable: 'PBS_ARRAY_INDEX',
  // An array of one is refused, and an array must be rerunnable.
  arrayOptions: ({ size, plain, throttle }) =>
    plain || size === 1 ? ['-o 1.out'] : ['-r y', withThrottle(`-J 1-${size}`, throttle), '-o ^array_index^.out'],
  output: '%.out',
  resourceOptions: (resources) => allOptions(resources, openPbsRequests(resources)),
  throttleOptions: (throttle) => `-W max_run_subjobs=${throttle}`,
};

export const torqueDialect: Dialect = {
  label: 'Torque',
  isTorque: true,
  statuses: torqueStatuses,
  echoesArray: false,
  serverVariable: 'PBS_DEFAULT',
  // Torque adds the index to an element's name, and to its output's.
  ownName: (listed, task) => (task === null ? listed : listed.replace(new RegExp(`-${task}$`), '')),
  fullFlags: '-t -f -1',
  taskVariable: 'PBS_ARRAYID',
  arrayOptions: ({ size, plain, throttle }) =>
    plain ? ['-o out-1'] : [withThrottle(`-t 1-${size}`, throttle), '-o out'],
  output: 'out-%',
  resourceOptions: (resources) => allOptions(resources, torqueRequests(resources)),
  throttleOptions: (throttle) => `-t %${throttle}`,
};
