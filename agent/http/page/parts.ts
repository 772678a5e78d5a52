import { markup, type Content, type Markup } from '../../../lib/markup';

/** In characters. */
export const NAME_SHOWN = 160;

/** `kinds` has a class for each column. */
export function table(
  kinds: readonly string[],
  headings: readonly Content[],
  rows: readonly { readonly cells: readonly Content[]; readonly isMarked?: boolean }[],
): Markup {
  const head = headings.map((text, at) => markup`<th class="${kinds[at]}">${text}</th>`);
  const body = rows.map(({ cells, isMarked }) => {
    const row = cells.map((cell, at) => markup`<td class="${kinds[at]}">${cell}</td>`);
    return markup`<tr class="${isMarked && 'marked'}">${row}</tr>`;
  });
  return markup`<table><thead><tr>${head}</tr></thead><tbody>${body}</tbody></table>`;
}

export function badge(tone: 'good' | 'warn' | 'bad' | 'plain', text: Content): Markup {
  return markup`<span class="badge ${tone}">${text}</span>`;
}
