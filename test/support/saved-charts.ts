import { mkdtempSync, readFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { fileURLToPath, pathToFileURL } from 'node:url';
import { parse } from 'csv-parse/sync';
import type { Page } from 'playwright-core';

/** Saves a chart as a reader does. Gives the SVG file's address, and the CSV file's rows. */
export async function saveChart(page: Page, title: string | RegExp) {
  const figure = page.locator('figure', {
    has: page.getByRole('img', { name: title, exact: true }),
  });
  const folder = mkdtempSync(join(dirname(fileURLToPath(page.url())), 'saved-'));
  const save = async (name: string) => {
    const [download] = await Promise.all([
      page.waitForEvent('download'),
      figure.getByRole('button', { name }).click(),
    ]);
    const path = join(folder, download.suggestedFilename());
    await download.saveAs(path);
    return path;
  };
  const [svg, csv] = [await save('Save SVG'), await save('Save CSV')];
  const rows = parse(readFileSync(csv), { columns: true, bom: true });
  return { url: pathToFileURL(svg).href, rows };
}

/** The labels of the page's charts that cross their chart's edge or each other, as they are drawn. */
export function misfits(page: Page): Promise<string[]> {
  return page.$$eval('svg', (charts) =>
    charts.flatMap((chart) => {
      const edge = chart.getBoundingClientRect();
      const texts = [...chart.querySelectorAll('text')];
      // The last text is the source, which only a saved chart shows.
      const labels = (chart.closest('figure') ? texts.slice(0, -1) : texts).map((text) => ({
        text: text.textContent,
        box: text.getBoundingClientRect(),
      }));
      return labels.flatMap(({ text, box }, at) => {
        const isCut =
          box.left < edge.left ||
          box.right > edge.right ||
          box.top < edge.top ||
          box.bottom > edge.bottom;
        const touched = labels
          .slice(at + 1)
          .filter(({ box: other }) => other.left < box.right && box.left < other.right)
          .filter(({ box: other }) => other.top < box.bottom && box.top < other.bottom);
        return [
          ...(isCut ? [`${chart.ariaLabel}: "${text}" is cut off`] : []),
          ...touched.map((other) => `${chart.ariaLabel}: "${text}" touches "${other.text}"`),
        ];
      });
    }),
  );
}
