import { Banner } from '../ui/Banner';

/** Of a remark that may start with `run file:LINE:`. */
export function placed(whole: string) {
  const [, line, message = whole] = /^run file:(\d+): (.*)/s.exec(whole) ?? [];
  return { line: line ? Number(line) : null, message };
}

/** What the server says of a run file, each with its line. */
export function Remarks({ texts = [] }: { texts?: readonly string[] }) {
  return texts.map((text) => {
    const { line, message } = placed(text);
    return (
      <Banner key={text}>
        {line && <b className="font-semibold">Line {line}: </b>}
        <span className="whitespace-pre-wrap">{message}</span>
      </Banner>
    );
  });
}
