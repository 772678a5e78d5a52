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
