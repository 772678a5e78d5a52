import { posix } from 'node:path';
import { captures, exists, listFiles, read } from './repository';

// The stored files are kept as an earlier release wrote them.
const pages = listFiles('*.md', ':!test/stored');

const withoutCodeBlocks = (markdown) => markdown.replace(/^ *```[^]*?^ *```/gm, '');

/** As GitHub makes them, which numbers a heading that is repeated. */
function anchorsOf(markdown) {
  const slugs = captures(withoutCodeBlocks(markdown), /^#+ (.*)/gm).map((heading) =>
    heading
      .toLowerCase()
      .replace(/[^\p{L}\p{N}_ -]/gu, '')
      .replaceAll(' ', '-'),
  );
  return slugs.map((slug, index) => {
    const repeats = slugs.slice(0, index).filter((earlier) => earlier === slug).length;
    return repeats > 0 ? `${slug}-${repeats}` : slug;
  });
}

function leadsSomewhere(path, anchor) {
  return exists(path) && (!anchor || anchorsOf(read(path)).includes(anchor));
}

/** Links to other sites are left out, because tests use no network. */
function brokenLinks(page, markdown) {
  return captures(withoutCodeBlocks(markdown), /\]\(([^)\s]+)[^)]*\)/g)
    .filter((link) => !/^[a-z]+:/.test(link))
    .filter((link) => {
      const [file, anchor] = link.split('#');
      return !leadsSomewhere(file ? posix.join(posix.dirname(page), file) : page, anchor);
    });
}

test('a missing file, picture or heading is a broken link', () => {
  const broken = ['gone.md', 'images/gone.png', '#gone', '../README.md#gone'];
  const sound = ['../LICENSE', '#results', '../README.md#limits', 'https://example.com/gone'];
  const markdown = [...broken, ...sound].map((link) => `[text](${link})`).join('\n');
  expect(brokenLinks('docs/results.md', markdown)).toEqual(broken);
});

test('anchors drop punctuation, count repeats and ignore comments in code', () => {
  const markdown = "# The `agent`'s log\n```sh\n# comment\n```\n## Limits\n### Limits\n";
  expect(anchorsOf(markdown)).toEqual(['the-agents-log', 'limits', 'limits-1']);
});

test.each(pages)('every link in %s leads to a file and a heading', (page) => {
  expect(brokenLinks(page, read(page))).toEqual([]);
});

test.each(pages)('every source path that %s quotes exists', (page) => {
  const folders = new Set(listFiles('*/*').map((path) => path.split('/')[0]));
  const paths = captures(read(page), /(?<![\w./-])([\w-]+\/[\w./-]+\.(?:ts|sh|ya?ml))\b/g);
  expect(paths.filter((path) => folders.has(path.split('/')[0]) && !exists(path))).toEqual([]);
});

test('the README links to every page of the manual', () => {
  const readme = read('README.md');
  expect(listFiles('docs/*.md').filter((page) => !readme.includes(`](${page})`))).toEqual([]);
});

test('every page that a comment or a message names exists', () => {
  const broken = listFiles('.', ':!*.md', ':!*.onnx', ':!*.png', ':!test/stored').flatMap((file) =>
    captures(read(file), /(?<![\w/])(docs\/[\w-]+\.md(?:#[\w-]+)?)/g)
      .filter((mention) => !leadsSomewhere(...mention.split('#')))
      .map((mention) => `${file}: ${mention}`),
  );
  expect(broken).toEqual([]);
});
