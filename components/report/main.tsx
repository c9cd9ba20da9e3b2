/** The report's page. scripts/report-build.js bundles it, with the modules of offline/ in place of those that need a server. */
import '@fontsource-variable/inter/index.css';
import '@fontsource-variable/jetbrains-mono/index.css';
import '@/app/globals.css';
import './report.css';
import { QueryClientProvider } from '@tanstack/react-query';
import { createRoot } from 'react-dom/client';
import { queryClient } from '../data/client';
import { IsReport } from '../ui/Live';
import { Toasts } from '../ui/Toasts';
import { Report } from './Report';

createRoot(document.getElementById('report') as HTMLElement).render(
  <QueryClientProvider client={queryClient}>
    <IsReport value>
      <Report />
      <Toasts />
    </IsReport>
  </QueryClientProvider>,
);
