import { Fragment, type ReactNode } from 'react';

export function Code({ children }: { children: ReactNode }) {
  return <code className="rounded bg-wash px-1.5 py-0.5 font-mono text-xs whitespace-nowrap text-ink">{children}</code>;
}

/** A long name breaks after an underscore or a slash, sooner than within a word. */
export function Breakable({ text }: { text: string }) {
  return text.split(/(?<=[_/])/).map((part, i) => (
    <Fragment key={i}>
      {part}
      <wbr />
    </Fragment>
  ));
}

export function Unknown() {
  return (
    <span role="img" aria-label="not available" title="not available" className="text-muted">
      –
    </span>
  );
}

/** A figure that may not be known. */
export function Figure({ value, format }: { value: number | null | undefined; format: (value: number) => string }) {
  return value == null ? <Unknown /> : format(value);
}

export function Listing({ text }: { text: string }) {
  return (
    <pre className="rounded-lg border bg-page p-3 font-mono text-xs/5 whitespace-pre-wrap wrap-anywhere [font-variant-ligatures:none]">
      {text}
    </pre>
  );
}
