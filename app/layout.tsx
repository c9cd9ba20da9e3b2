import '@fontsource-variable/inter';
import '@fontsource-variable/jetbrains-mono';
import './globals.css';
import inter from '@fontsource-variable/inter/files/inter-latin-wght-normal.woff2';
import type { Metadata } from 'next';
import type { ReactNode } from 'react';
import { earlyScript } from '@/components/data/early';
import { App } from '@/components/shell/App';

export const metadata: Metadata = { icons: '/icon.svg' };

export default function RootLayout({ children }: { children: ReactNode }) {
  return (
    <html lang="en">
      <head>
        {/* Or the first text would wait while the browser looks for another font. */}
        <link rel="preload" as="font" href={inter} crossOrigin="" />
        <script dangerouslySetInnerHTML={{ __html: earlyScript() }} />
      </head>
      <body>
        <App>{children}</App>
      </body>
    </html>
  );
}
