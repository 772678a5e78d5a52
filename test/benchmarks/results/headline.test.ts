import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { headlineTable, readHeadline } from '../../../benchmarks/results/headline';
import { headlineChart } from '../../../benchmarks/results/headline-chart';
import { readTable, replaceTable } from '../../../benchmarks/results/marked-tables';
import { REPOSITORY } from '../../support/cli';

const read = (path) => readFileSync(join(REPOSITORY, path), 'utf8');

describe('`npm run results -- readme` would not change', () => {
  const cases = readHeadline(read('docs/results.md'));

  test("the README's table", () => {
    const readme = read('README.md');
    const rewritten = replaceTable(readme, 'headline', headlineTable(cases));
    expect(readTable(readme, 'headline')).toEqual(readTable(rewritten, 'headline'));
  });

  test('the chart', () => {
    expect(read('docs/images/results.svg')).toBe(headlineChart(cases));
  });
});

const PAGE = `<!-- real -->
| Case | Policy | Against stock | Against \`hiku\` |
| --- | --- | --- | --- |
| \`light\`, 80 calls | \`stock\` | | +22.0 % (-9.7 to +64.9) |
| | \`whiskrank\` | -16.5 % (-39.2 to +14.5) | -0.4 % (-9.3 to +8.0) |
| \`storm\`, 9 calls | \`whiskrank-hold\` | +20.0 % (-5.0 to +110.0) | |
<!-- end -->
<!-- paper -->
| Policy | Mean | Against hashing |
| --- | --- | --- |
| \`hiku\` | 8.00 s | -20.0 % (-25.0 to -15.0) |
| \`whiskrank\` | 6.00 s | -40.0 % (-45.0 to -35.0) |
<!-- end -->`;

test('rounds the figures, and says what was not run', () => {
  expect(headlineTable(readHeadline(PAGE)).split('\n').slice(2)).toEqual([
    '| **real OpenWhisk,** light | -17 % (-39 to +15) | 0 % (-9 to +8) | not run |',
    '| **real OpenWhisk,** cold-start storm | not run | not run | +20 % (-5 to +110) |',
    "| simulated, the FaaSRank paper's cluster | -40 % (-45 to -35) | -25 % | not run |",
  ]);
});

test("the chart's axis reaches the widest interval, and only simulated bars are outlined", () => {
  const chart = headlineChart(readHeadline(PAGE));
  expect(chart).toContain('>+125 %<');
  expect(chart.match(/(?<=class="bar )[^"]*/g)).toEqual([
    'whiskrank',
    'whiskrank-hold',
    'hiku simulated',
    'whiskrank simulated',
  ]);
});

test.each([
  ['<!-- paper -->', '', /no place for the table paper/],
  ['Against stock', 'Gain', /lacks the column "Against stock"/],
  ['-16.5 % (-39.2 to +14.5)', 'better', /"better" is not a percentage/],
  ['`hiku` | 8', '`greedy` | 8', /no row for hiku/],
])('refuses a page in which %s has changed', (before, after, message) => {
  expect(() => readHeadline(PAGE.replace(before, after))).toThrow(message);
});
