import { parse } from 'csv-parse/sync';
import { csvOf, dataOfLines } from '../../../evaluation/report/chart-data';

test.each(['=1+1', '+1', '-1', '@SUM(A1)', '=a,"b"'])('%j stays text in head and row', (name) => {
  expect(parse(csvOf([[name], [name]]))).toEqual([[`'${name}`], [`'${name}`]]);
});

test('numbers stay numbers, of six digits unless they are whole', () => {
  expect(csvOf([[-1 / 3, 12_345_678, undefined, 0]])).toBe('-0.333333,12345678,,0\n');
});

test('lines share their rows, and are empty where they have no point', () => {
  const data = dataOfLines('x', [
    [
      'a',
      [
        [10, 1],
        [20, 2],
      ],
    ],
    [
      'b',
      [
        [9, 3],
        [10, 4],
      ],
    ],
  ]);
  expect(csvOf(data)).toBe('x,a,b\n9,,3\n10,1,4\n20,2,\n');
});
