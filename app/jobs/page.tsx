export { JobsPage as default } from '@/components/jobs/JobsPage';
