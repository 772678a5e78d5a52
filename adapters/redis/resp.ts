/** Redis's wire format, for the few commands that bypass the client's own encoding. */

export const LINE_END = '\r\n';

/** The start of a command that has these words, and then `more` that the caller adds. */
export function commandStart(words: readonly (string | number)[], more: number): string {
  return `*${words.length + more}${LINE_END}${words.map((one) => word(String(one))).join('')}`;
}

export function word(text: string): string {
  return `${wordStart(Buffer.byteLength(text))}${text}${LINE_END}`;
}

export function wordStart(bytes: number): string {
  return `$${bytes}${LINE_END}`;
}
