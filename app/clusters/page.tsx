export { ClustersPage as default } from '@/components/clusters/ClustersPage';
