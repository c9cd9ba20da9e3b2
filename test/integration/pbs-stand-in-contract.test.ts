import { standInDashboard } from '../support/fixtures';
import { schedulerContract } from '../support/scheduler-contract';

schedulerContract(() => standInDashboard('pbs'));
