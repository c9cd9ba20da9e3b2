import { Fragment } from 'react';

interface Props {
  text: string;
  onChange: (text: string) => void;
  /** One that starts with `run file:LINE:` marks that line. */
  error: Error | null;
}

/** A text area over a copy of its lines, which gives it numbers, its height, and a mark on the faulty line. */
export function Editor({ text, onChange, error }: Props) {
  const [, line, message = error?.message] = /^run file:(\d+): (.*)/s.exec(error?.message ?? '') ?? [];
  return (
    <div className="flex min-w-0 flex-col gap-2">
      <div className="relative rounded-lg border bg-card py-2 font-mono text-xs/5 [font-variant-ligatures:none]">
        <div aria-hidden className="grid min-h-64 grid-cols-[2.5rem_minmax(0,1fr)] content-start">
          {text.split('\n').map((content, i) => {
            const mark = i + 1 === Number(line) ? 'bg-caution' : '';
            return (
              <Fragment key={i}>
                <span className={`pr-3 text-right text-muted ${mark}`}>{i + 1}</span>
                <span className={`pr-2 break-all whitespace-pre-wrap ${mark}`}>
                  <span className="invisible">{content}</span>
                </span>
              </Fragment>
            );
          })}
        </div>
        <textarea
          aria-label="Run file"
          aria-invalid={error !== null}
          spellCheck={false}
          value={text}
          onChange={(event) => onChange(event.target.value)}
          className="absolute inset-0 size-full resize-none overflow-hidden rounded-lg py-2 pr-2 pl-10 break-all"
        />
      </div>
      {message && (
        <p role="alert" className="sticky bottom-0 rounded-lg bg-caution px-3 py-2 wrap-anywhere whitespace-pre-wrap">
          {line && <b className="font-semibold">Line {line}: </b>}
          {message}
        </p>
      )}
    </div>
  );
}
