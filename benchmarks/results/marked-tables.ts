/** A generated table stands in its page between `<!-- NAME -->` and `<!-- end -->`. */
function placeOf(page: string, name: string): RegExp {
  const place = new RegExp(`(?<=<!-- ${name} -->\\n)[^]*?(?=<!-- end -->)`);
  if (!place.test(page)) throw new Error(`the page has no place for the table ${name}`);
  return place;
}

export function replaceTable(page: string, name: string, text: string): string {
  return page.replace(placeOf(page, name), () => `\n${text}\n\n`);
}

/** The table's rows, each with its cells by the heading of their column. */
export function readTable(page: string, name: string): Record<string, string | undefined>[] {
  const lines = placeOf(page, name).exec(page)![0].split('\n');
  const [head = [], , ...rows] = lines
    .filter((line) => line.startsWith('|'))
    .map((line) =>
      line
        .split('|')
        .slice(1, -1)
        .map((cell) => cell.trim()),
    );
  return rows.map((row) => Object.fromEntries(head.map((heading, at) => [heading, row[at]])));
}
