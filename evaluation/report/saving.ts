import { createHash } from 'node:crypto';
import { Markup, markup as html } from '../../lib/markup';

/**
 * The page's only script. Links with the files in them would need none, but would hold every chart
 * a second time. A saved chart is taller than in the page, which uncovers its source. The CSV
 * starts with a byte order mark, without which Excel does not read it as UTF-8.
 */
const SCRIPT = `
addEventListener('click', ({ target }) => {
  const format = target.dataset.save;
  if (!format) return;
  const svg = target.closest('figure').querySelector('svg').cloneNode(true);
  svg.setAttribute('height', svg.dataset.savedHeight);
  svg.viewBox.baseVal.height = svg.dataset.savedHeight;
  const text = format === 'svg'
    ? new XMLSerializer().serializeToString(svg)
    : '\\ufeff' + svg.querySelector('metadata').textContent;
  const link = document.createElement('a');
  const name = svg.ariaLabel.toLowerCase().match(/[\\p{L}\\d]+/gu).join('-').slice(-80);
  link.download = name + '.' + format;
  link.href = URL.createObjectURL(new Blob([text]));
  link.click();
});
`;

export const SAVING_SCRIPT = new Markup(`<script>${SCRIPT}</script>`);

/** For the page's Content-Security-Policy, which then lets no other script run. */
export const SAVING_SCRIPT_HASH = `sha256-${createHash('sha256').update(SCRIPT).digest('base64')}`;

export const SAVING_BUTTONS = html`<div class="save">
  <button data-save="svg">Save SVG</button> <button data-save="csv">Save CSV</button>
</div>`;
