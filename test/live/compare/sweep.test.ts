import { sweepingMemoryMb } from '../../../live/compare/sweep';

const stock = [{ count: 2, memoryMb: 256 }];

test.each([
  [2048, 2048, [], 2048],
  [2048, 512, [], 512],
  [2048, 2048, stock, 1536],
  [2048, 1024, stock, 512],
  [768, 512, stock, 128],
])('%d MB, with actions up to %d MB and %j, is swept by calls of %d MB', (...row) => {
  const [memoryMb, maxActionMb, stemCells, expectedMb] = row;
  expect(sweepingMemoryMb({ memoryMb, maxActionMb, stemCells })).toBe(expectedMb);
});
