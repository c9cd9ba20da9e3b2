export { MessagesPage as default } from '@/components/messages/MessagesPage';
