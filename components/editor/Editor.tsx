import { Fragment, memo } from 'react';
import { type Kind, type Language, languagesOf, piecesOf } from './colours';
import { placed } from './Remarks';
import { useCompletion } from './useCompletion';

interface Props {
  label?: string;
  /** Only a run file has its keys completed. */
  language?: Language;
  text: string;
  onChange: (text: string) => void;
  readOnly?: boolean;
  /** One that starts with `run file:LINE:` marks that line. */
  error?: Error | null;
  /** So do these. */
  warnings?: readonly string[];
}

const colours: Record<Kind, string> = {
  key: 'text-code-key',
  comment: 'text-muted',
  string: 'text-code-string',
  variable: 'text-code-variable',
  number: 'text-code-number',
};

const Line = memo(function Line(props: { number: number; text: string; language: Language; isMarked: boolean }) {
  const mark = props.isMarked ? 'bg-caution' : '';
  return (
    <>
      <span aria-hidden className={`pr-3 text-right text-muted ${mark}`}>
        {props.number}
      </span>
      <span aria-hidden className={`pr-2 break-all whitespace-pre-wrap ${mark}`}>
        {piecesOf(props.text, props.language).map(([piece, kind], i) => (
          <span key={i} className={kind ? colours[kind] : undefined}>
            {piece}
          </span>
        ))}
      </span>
    </>
  );
});

/** A clear text area over a copy of its lines, which gives it colours, numbers, its height, and marks on faulty lines. */
export function Editor({
  label = 'Run file',
  language = 'yaml',
  text,
  onChange,
  readOnly,
  error,
  warnings = [],
}: Props) {
  const marked = (error ? [error.message] : warnings).map((remark) => placed(remark).line);
  const lines = text.split('\n');
  const languages = languagesOf(lines, language);
  const completion = useCompletion(text);
  const completes = language === 'yaml';
  return (
    <div className="flex min-w-0 flex-col gap-1">
      <div className="relative rounded-lg border bg-card py-2 font-mono text-xs/5 [font-variant-ligatures:none]">
        <div className="grid min-h-64 grid-cols-[2.5rem_minmax(0,1fr)] content-start">
          {lines.map((line, i) => (
            <Fragment key={i}>
              <Line number={i + 1} text={line} language={languages[i] ?? language} isMarked={marked.includes(i + 1)} />
              {completion.line === i + 1 && <div className="relative col-start-2">{completion.list}</div>}
            </Fragment>
          ))}
        </div>
        <textarea
          {...(completes && completion.props)}
          aria-label={label}
          aria-invalid={Boolean(error)}
          spellCheck={false}
          autoCapitalize="none"
          autoCorrect="off"
          readOnly={readOnly}
          value={text}
          onChange={(event) => {
            onChange(event.target.value);
            if (completes) completion.afterChange(event);
          }}
          className="absolute inset-0 size-full resize-none overflow-hidden rounded-lg py-2 pr-2 pl-10 break-all text-transparent caret-ink -outline-offset-1 selection:bg-focus/25"
        />
      </div>
      {completes && (
        <p className="caption pointer-coarse:hidden">
          Ctrl+Space lists the keys that fit at the caret, and Enter takes one.
        </p>
      )}
    </div>
  );
}
