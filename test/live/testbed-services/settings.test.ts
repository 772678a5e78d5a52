import { readTestbedSettings } from '../../../live/testbed-services/settings';

const settingsOf = (text: string, stemCells = '') =>
  readTestbedSettings({
    WHISKRANK_PROJECT: 'whiskrank',
    WHISKRANK_INVOKERS: '3',
    WHISKRANK_INVOKER_MEMORY_MB: text,
    WHISKRANK_STEM_CELLS: stemCells,
    WHISKRANK_CPU: 'auto',
    WHISKRANK_RUNTIME_IMAGE: 'image',
    WHISKRANK_API_PORT: '3233',
    WHISKRANK_COUCHDB_PORT: '5984',
  });
const memoriesOf = (text: string) => settingsOf(text).WHISKRANK_INVOKER_MEMORY_MB;

test("the invokers' memory is one size for all, or one for each", () => {
  expect(memoriesOf('1024')).toEqual([1024, 1024, 1024]);
  expect(memoriesOf('512; 512;8192')).toEqual([512, 512, 8192]);
});

test.each([
  ['512;8192', 'lists 2 sizes, but WHISKRANK_INVOKERS is 3'],
  ['512,512,8192', 'as in 1024 or 512;2048'],
  ['512;;512', 'as in 1024 or 512;2048'],
  ['512;64;512', '128 or more'],
])('%s is refused', (text, message) => {
  expect(() => memoriesOf(text)).toThrow(message);
});

test('stem cells are none by default, or a list of counts and sizes', () => {
  expect(settingsOf('1024').WHISKRANK_STEM_CELLS).toEqual([]);
  expect(settingsOf('1024', '2x256, 1 X 128').WHISKRANK_STEM_CELLS).toEqual([
    { count: 2, memoryMb: 256 },
    { count: 1, memoryMb: 128 },
  ]);
});

test.each([
  ['2', 'as in 2x256'],
  ['0x256', 'as in 2x256'],
  ['1x100', '128 MB or more'],
  ['1x256,1x256', 'listed once'],
  ['4x256', 'must be 1152 or more'],
])('the stem cells %s are refused', (text, message) => {
  expect(() => settingsOf('1024', text)).toThrow(message);
});
