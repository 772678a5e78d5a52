import { widthPxOf, wrapped } from '../../../evaluation/report/text-width';

test('a name breaks after its separators', () => {
  expect(wrapped('hiku-hold:patience=2+faascache', widthPxOf('patience=2+') + 20)).toEqual([
    'hiku-hold:',
    'patience=2+',
    'faascache',
  ]);
});

test('a word that is too long is cut between characters, and loses none', () => {
  expect(wrapped('🙂'.repeat(5), widthPxOf('🙂🙂'))).toEqual(['🙂🙂', '🙂🙂', '🙂']);
});
