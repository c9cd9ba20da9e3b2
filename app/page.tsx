export { RunsPage as default } from '@/components/runs/RunsPage';
