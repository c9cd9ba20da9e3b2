import { labDashboard } from '../support/fixtures';
import { schedulerContract } from '../support/scheduler-contract';

schedulerContract(() => ({ ...labDashboard('slurm'), cluster: 'lab' }));
