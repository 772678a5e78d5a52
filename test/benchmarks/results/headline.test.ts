import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { headlineTable, readHeadline } from '../../../benchmarks/results/headline';
import { headlineChart } from '../../../benchmarks/results/headline-chart';
import { inServiceTable, readInService } from '../../../benchmarks/results/in-service';
import { readTable, replaceTable } from '../../../benchmarks/results/marked-tables';
import { pairedHeadlineTable } from '../../../benchmarks/results/paired-headline';
import { REPOSITORY } from '../../support/cli';

const read = (path) => readFileSync(join(REPOSITORY, path), 'utf8');

describe('`npm run results -- readme` would not change', () => {
  const page = read('docs/results.md');

  test.each([
    ['pairs', () => pairedHeadlineTable(page)],
    ['in-service', () => inServiceTable(readInService(page))],
    ['headline', () => headlineTable(readHeadline(page))],
  ])("the README's table %s", (name, make) => {
    const readme = read('README.md');
    expect(readTable(readme, name)).toEqual(readTable(replaceTable(readme, name, make()), name));
  });

  test('the chart', () => {
    expect(read('docs/images/results.svg')).toBe(headlineChart(readInService(page)));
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
<!-- end -->
<!-- service -->
| Case | Policy | Added delay | Against stock |
| --- | --- | --- | --- |
| **Azure, tight** | \`hashing\` | 200 ms | |
| 90,000 calls | \`fpc\` | 2,000 ms | +900.0 % (+700.0 to +990.0) |
| | \`fpc-tuned\` | 600 ms | +200.0 % (+150.0 to +250.0) |
| | \`hiku\` | 190 ms | -5.0 % (-9.0 to -1.0) |
| | \`hiku-hold\` | 170 ms | -15.0 % (-19.0 to -11.0) |
| | \`faasrank\` | 100 ms | -50.0 % (-59.0 to -41.0) |
| | \`whiskrank\` | 180 ms | -10.0 % (-19.0 to -1.0) |
| | \`whiskrank-hold\` | 210 ms | +5.0 % (+1.0 to +9.0) |
<!-- end -->`;

test('rounds the figures, and says what was not run', () => {
  expect(headlineTable(readHeadline(PAGE)).split('\n').slice(2)).toEqual([
    '| **real OpenWhisk,** light | -17 % (-39 to +15) | 0 % (-9 to +8) | not run |',
    '| **real OpenWhisk,** cold-start storm | not run | not run | +20 % (-5 to +110) |',
    "| simulated, the FaaSRank paper's cluster | -40 % (-45 to -35) | -25 % | not run |",
  ]);
});

test('in service, it shows the best FPC and the best rule, and losses too', () => {
  expect(inServiceTable(readInService(PAGE)).split('\n').slice(2)).toEqual([
    '| Azure, tight | 200 ms | +200 % | -15 % | -10 % | +5 % |',
  ]);
});

test('a bar that is too long for the chart ends at its edge, beside its true figure', () => {
  const chart = headlineChart(readInService(PAGE));
  expect(chart).toContain('class="bar fpc" d="M470 -6H610');
  expect(chart).toContain('+200 % (+150 to +250)');
});

test.each([
  ['<!-- paper -->', '', /no place for the table paper/],
  ['Against stock', 'Gain', /lacks the column "Against stock"/],
  ['-16.5 % (-39.2 to +14.5)', 'better', /"better" is not a percentage/],
  ['`hiku` | 8', '`greedy` | 8', /no row for hiku/],
])('refuses a page in which %s has changed', (before, after, message) => {
  expect(() => readHeadline(PAGE.replace(before, after))).toThrow(message);
});
