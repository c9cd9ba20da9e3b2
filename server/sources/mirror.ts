/**
 * A copy of a long listing on a host, of which only what has changed is sent. The host makes the whole listing each time,
 * and stores nothing. So no clock is trusted, and an answer that is lost leaves nothing out of step.
 */
import { Cksum } from '../formats/cksum';
import { HostError } from '../hosts/link';
import { quote } from '../model/text';

const partCount = 512;
const markWidth = 4;

/**
 * Deals the records out to parts by their numbers and lengths. Prints the parts whose marks are not the known ones, and
 * then the `cksum` of all parts. A mark is only a quick guess, since letters do not count; the `cksum` is the proof.
 */
const changedParts = `
{ record = record $0 "\\n" }
/\\/\\/$/ {
  count = split(record, numbers, /[^0-9]+/); hash = length(record)
  for (i = 1; i <= count; i++) hash = (hash * 8191 + substr(numbers[i], 1, 15)) % 999983
  part = hash % ${partCount}; marks[part] += hash * hash % 999983
  before[NR] = last[part]; last[part] = NR; records[NR] = record; record = ""
}
END {
  printf "" | "cksum"
  for (part = 0; part < ${partCount}; part++) {
    mark = sprintf("%0${markWidth}d", last[part] ? 1 + marks[part] % ${10 ** markWidth - 1} : 0)
    isNew = mark != substr(known, ${markWidth} * part + 2, ${markWidth})
    if (isNew) printf "//%d %s\\n", part, mark
    for (i = last[part]; i; i = before[i]) { printf "%s", records[i] | "cksum"; if (isNew) printf "%s", records[i] }
  }
  printf "//all "; fflush(); close("cksum")
}`.replace(/\n +/g, '\n');

interface Copy {
  /** Of the listing as it was printed. While that is the same, nothing more is worked out or sent. */
  checksum: string;
  marks: string[];
  parts: string[];
}

// A byte to a character, since a name need not be UTF-8.
const raw = 'latin1';

/** Null if the parts do not add up to what the host has. */
function patched(copy: Copy | null, answer: string): Copy | null {
  const [checksum = '', ...sections] = answer.split(/(?<=\n)\/\/(?=\d+ \d+\n|all )/);
  const proof = sections.pop();
  const next = { checksum: checksum.trim(), marks: [...(copy?.marks ?? [])], parts: [...(copy?.parts ?? [])] };
  for (const section of sections) {
    const [head = '', part, mark = ''] = /^(\d+) (\d+)\n/.exec(section) ?? [];
    next.marks[Number(part)] = mark;
    next.parts[Number(part)] = section.slice(head.length);
  }
  const bytes = Buffer.from(next.parts.join(''), raw);
  const [, sum, size] = proof?.trim().split(/\s+/).map(Number) ?? [];
  // The shell took off the listing's last newline.
  const hasAll = Math.max(0, bytes.length - 1) === Number(next.checksum.split(/\s+/)[1]);
  return hasAll && size === bytes.length && sum === new Cksum().update(bytes).digest() ? next : null;
}

export class Mirror<Value> {
  private last: { copy: Copy; value: Value } | null = null;

  /** `parse` is given the records in no order, and only when they have changed. */
  constructor(private readonly parse: (listing: string) => Value) {}

  /** `command` prints records that end in `//` and a newline, as `list_files` does. `run` gives the output of a script, and throws if that fails. */
  async read(command: string, run: (script: string) => Promise<Buffer>): Promise<Value> {
    const { last } = this;
    // The x keeps awk from taking the marks for one number.
    const answer = await run(`listing=$(${command}) || exit
export LC_ALL=C; sum=$(printf %s "$listing" | cksum) || exit
[ "$sum" != ${quote(last?.copy.checksum ?? '')} ] || { echo same; exit; }
echo "$sum"; printf '%s\\n' "$listing" | awk -v known=x${last?.copy.marks.join('') ?? ''} '${changedParts}'`);
    const text = answer.toString(raw);
    if (last && text === 'same\n') return last.value;
    const copy = patched(last?.copy ?? null, text);
    if (!copy) {
      if (!last) throw new HostError('A listing did not arrive whole.');
      // A change has slipped past its part's mark.
      this.last = null;
      return this.read(command, run);
    }
    this.last = { copy, value: this.parse(Buffer.from(copy.parts.join(''), raw).toString()) };
    return this.last.value;
  }
}
