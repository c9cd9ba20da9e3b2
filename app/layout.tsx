import '@fontsource-variable/inter';
import '@fontsource-variable/jetbrains-mono';
import './globals.css';
import type { Metadata } from 'next';
import type { ReactNode } from 'react';
import { earlyScript } from '@/components/data/early';
import { App } from '@/components/shell/App';

export const metadata: Metadata = { icons: '/icon.svg' };

export default function RootLayout({ children }: { children: ReactNode }) {
  return (
    <html lang="en">
      <head>
        <script dangerouslySetInnerHTML={{ __html: earlyScript() }} />
      </head>
      <body>
        <App>{children}</App>
      </body>
    </html>
  );
}
