export { NewRunPage as default } from '@/components/editor/NewRunPage';
