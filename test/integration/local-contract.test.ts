import { dashboard } from '../support/fixtures';
import { schedulerContract } from '../support/scheduler-contract';

schedulerContract(() => ({ app: dashboard(), cluster: 'local' }));
