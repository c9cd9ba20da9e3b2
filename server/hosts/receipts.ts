/**
 * A receipt is a folder on the cluster that keeps a submit command's answer, which the link or the server may not live
 * to get. Whoever makes the folder first owns it: the command, which then runs, or a later look, after which it never will.
 */
import { quote } from '../model/text';
import type { Host } from './host';

/** Bash that answers as the command did. It succeeds where it cannot tell, or a signal ended that, since a failure reads as a refusal. */
export const replayed = (
  receipt: string,
) => `cd ${quote(receipt)} && code=$(cat code) && cat out && cat errors >&2 || exit 0
case $code in 124 | 129 | 130 | 137 | 139 | 143) exit 0 ;; *) exit "$code" ;; esac`;

/** Bash that runs the command at most once. Where it cannot tell how that went, it prints nothing and succeeds. */
export const withReceipt = (receipt: string, command: string) => `receipt=${quote(receipt)}
mkdir -p "\${receipt%/*}" && mkdir "$receipt" || exit 0
(${command}
) </dev/null >"$receipt/out" 2>"$receipt/errors"
echo $? >"$receipt/code.new" && mv "$receipt/code.new" "$receipt/code" || exit 0
${replayed(receipt)}`;

/** `begun`: the command is under way, or was cut short. */
export async function closeReceipt(host: Host, receipt: string): Promise<'unsent' | 'begun' | 'answered'> {
  const { stdout } = await host.must(`receipt=${quote(receipt)}
    mkdir -p "\${receipt%/*}" || exit
    if mkdir "$receipt" 2>/dev/null; then : >"$receipt/unsent"; fi
    ls "$receipt"`);
  const files = stdout.toString().split('\n');
  if (files.includes('unsent')) return 'unsent';
  return files.includes('code') ? 'answered' : 'begun';
}

/** Only for those whose command has answered. */
export async function removeReceipts(host: Host, receipts: readonly string[]): Promise<void> {
  await host.run(`for receipt in ${receipts.map(quote).join(' ')}; do
    rm -f "$receipt/out" "$receipt/errors" "$receipt/code"; rmdir "$receipt"; done`);
}
