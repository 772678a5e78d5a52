/** Text that is already HTML. */
export class Markup {
  constructor(readonly text: string) {}
}

export type Content = Markup | string | number | false | null | undefined | readonly Content[];

/** A template whose values are escaped, unless they are markup. Quote every attribute. */
export function markup(parts: TemplateStringsArray, ...values: Content[]): Markup {
  return new Markup(parts.reduce((text, part, at) => text + render(values[at - 1]) + part));
}

/** `kinds` has a class for each column. */
export function table(
  kinds: readonly string[],
  headings: readonly string[],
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

function render(content: Content): string {
  if (content instanceof Markup) return content.text;
  if (typeof content === 'number') return String(content);
  if (typeof content !== 'string') return content ? content.map(render).join('') : '';
  return content.replace(/[&<>"']/g, (character) => `&#${character.charCodeAt(0)};`);
}
