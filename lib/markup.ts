/** Text that is already HTML. */
export class Markup {
  constructor(readonly text: string) {}
}

export type Content = Markup | string | number | false | null | undefined | readonly Content[];

/** A template whose values are escaped, unless they are markup. Quote every attribute. */
export function markup(parts: TemplateStringsArray, ...values: Content[]): Markup {
  return new Markup(parts.reduce((text, part, at) => text + render(values[at - 1]) + part));
}

function render(content: Content): string {
  if (content instanceof Markup) return content.text;
  if (typeof content === 'number') return String(content);
  if (typeof content !== 'string') return content ? content.map(render).join('') : '';
  return content.replace(/[&<>"']/g, (character) => `&#${character.charCodeAt(0)};`);
}
