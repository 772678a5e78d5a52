import { TextChunks } from '../../lib/text-chunks';

test('keeps texts of any length and script whole and in order', () => {
  const texts = ['', 'größe', '語'.repeat(30_000), '😀', 'x'.repeat(70_000), 'end'];
  const chunks = new TextChunks();
  for (const text of texts) {
    chunks.add(text);
    chunks.addAscii(',');
  }
  const whole = `${texts.join()},`;
  expect(Buffer.concat(chunks.chunks()).toString()).toBe(whole);
  expect(chunks.bytes).toBe(Buffer.byteLength(whole));
});

test('a later text takes a recycled buffer, and shows nothing of the earlier one', () => {
  const spares = [];
  const earlier = new TextChunks(spares);
  earlier.add('a longer text');
  earlier.recycle();
  expect(spares).toHaveLength(1);
  const later = new TextChunks(spares);
  later.add('short');
  expect(spares).toHaveLength(0);
  expect(Buffer.concat(later.chunks()).toString()).toBe('short');
});
