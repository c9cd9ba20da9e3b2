/** Mail goes through a cluster's own mail program, so that there is no mail server to set up. */
import { oneLine, quote } from '../model/text';
import type { Host } from './host';
import { HostError } from './link';

/**
 * Bash that mails the text $3 to the address $1, under the subject $2. It exits, and sets variables, so give it a
 * shell or a subshell of its own. To `mail`, a line that begins with ~ is a command, and a lone dot is the end.
 */
export const mailScript = String.raw`PATH=$PATH:/usr/sbin:/usr/lib
case $1 in '' | [!A-Za-z0-9_]* | *[[:space:][:cntrl:]]*) echo 'That is no mail address.' >&2; exit 1 ;; esac
subject=$(printf %s "$2" | LC_ALL=C tr '\000-\037\177' ' ')
as_header() {
  printf %s "$1" | LC_ALL=C grep -q -e '[^ -~]' -e '=?' || { printf %s "$1"; return; }
  word=
  for byte in $(printf %s "$1" | od -An -v -tx1 | tr a-f A-F); do
    case $byte in
      [89AB]?) ;;
      *) [ "${'$'}{#word}" -lt 42 ] || { printf '=?UTF-8?Q?%s?=\n ' "$word"; word=; } ;;
    esac
    word="$word=$byte"
  done
  printf '=?UTF-8?Q?%s?=' "$word"
}
if command -v sendmail >/dev/null; then
  printf '%s\n' "To: $1" "Subject: $(as_header "$subject")" 'Auto-Submitted: auto-generated' 'MIME-Version: 1.0' \
    'Content-Type: text/plain; charset=UTF-8' 'Content-Transfer-Encoding: 8bit' '' "$3" | sendmail -i -- "$1"
elif mailer=$(command -v mail || command -v mailx); then
  printf '%s\n' "$3" | LC_ALL=C sed 's/^[~.]/ &/' | "$mailer" -s "$subject" "$1"
else
  echo 'There is no sendmail, mail or mailx on this host, so it cannot send mail. Use a webhook or a command.' >&2
  exit 127
fi`;

export async function sendMail(host: Host, address: string, subject: string, text: string): Promise<void> {
  const script = `set -- ${[address, subject, text].map(quote).join(' ')}\n${mailScript}`;
  const { code, stderr } = await host.runLoggedIn(script, { seconds: 20, of: 'The mail program' });
  if (code !== 0) throw new HostError(oneLine(stderr) || `The mail program exited with ${code}.`);
}
