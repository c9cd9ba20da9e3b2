import { Fragment } from 'react';
import { Banner } from '../ui/Banner';

interface Props {
  label?: string;
  text: string;
  onChange: (text: string) => void;
  /** One that starts with `run file:LINE:` marks that line. */
  error: Error | null;
  /** So do these. */
  warnings: readonly string[] | undefined;
}

function placed(whole: string) {
  const [, line, message = whole] = /^run file:(\d+): (.*)/s.exec(whole) ?? [];
  return { line: line ? Number(line) : null, message };
}

function Remark({ text }: { text: string }) {
  const { line, message } = placed(text);
  return (
    <>
      {line && <b className="font-semibold">Line {line}: </b>}
      {message}
    </>
  );
}

/** A text area over a copy of its lines, which gives it numbers, its height, and marks on the faulty lines. */
export function Editor({ label = 'Run file', text, onChange, error, warnings = [] }: Props) {
  const marked = (error ? [error.message] : warnings).map((remark) => placed(remark).line);
  return (
    <div className="flex min-w-0 flex-col gap-2">
      <div className="relative rounded-lg border bg-card py-2 font-mono text-xs/5 [font-variant-ligatures:none]">
        <div aria-hidden className="grid min-h-64 grid-cols-[2.5rem_minmax(0,1fr)] content-start">
          {text.split('\n').map((content, i) => {
            const mark = marked.includes(i + 1) ? 'bg-caution' : '';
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
          aria-label={label}
          aria-invalid={error !== null}
          spellCheck={false}
          value={text}
          onChange={(event) => onChange(event.target.value)}
          className="absolute inset-0 size-full resize-none overflow-hidden rounded-lg py-2 pr-2 pl-10 break-all"
        />
      </div>
      {error && (
        <p
          role="alert"
          className="sticky bottom-0 in-[[role=dialog]]:bottom-10 rounded-lg bg-caution px-3 py-2 wrap-anywhere whitespace-pre-wrap"
        >
          <Remark text={error.message} />
        </p>
      )}
      {warnings.map((warning) => (
        <Banner key={warning}>
          <Remark text={warning} />
        </Banner>
      ))}
    </div>
  );
}
