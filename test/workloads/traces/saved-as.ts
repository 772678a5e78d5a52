/** The ways in which people and spreadsheets save one table. */
export const savedAs: [string, (text: string) => string | Buffer][] = [
  ['as published', (text) => text],
  ['with semicolons', (text) => text.replaceAll(',', ';')],
  ['with decimal commas', (text) => text.replaceAll(',', ';').replaceAll('.', ',')],
  ['with tabs', (text) => text.replaceAll(',', '\t')],
  ['with spaces after the commas', (text) => text.replaceAll(',', ', ')],
  ['in capitals', (text) => text.toUpperCase()],
  ['with every cell quoted', (text) => text.replace(/[^,\n]+/g, '"$&"')],
  ['with a byte order mark and CRLF', (text) => `\uFEFF${text.replaceAll('\n', '\r\n')}`],
  ['in UTF-16', (text) => Buffer.from(`\uFEFF${text}`, 'utf16le')],
  ['with empty rows', (text) => text.replaceAll('\n', '\n\n,,,\n')],
  ['with trailing separators', (text) => text.replace(/$/gm, ',')],
  ['under a title', (text) => `Calls in July, 2019\n\n${text}`],
  ['above a row of totals', (text) => `${text}\nTotal,,,,9,9,9,9,9,9,9`],
];
