const zeroWidthSpace = '\u200B';

/**
 * Someone's text as part of a message: one line, in which no chat finds a mention, a link or the end of a code span.
 * Slack's own escapes, such as &lt;, would show as they are in ntfy and in mail, so look-alikes stand in.
 */
export function safeText(text: string): string {
  return text
    .replace(/[\p{Cc}\p{Zl}\p{Zp}]+/gu, ' ')
    .replaceAll('<', '‹')
    .replaceAll('>', '›')
    .replaceAll('`', "'")
    .replace(/@(?=[\p{L}\p{N}_])|\](?=\()/gu, `$&${zeroWidthSpace}`);
}
