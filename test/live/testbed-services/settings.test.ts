import { readTestbedSettings } from '../../../live/testbed-services/settings';

const memoriesOf = (text: string) =>
  readTestbedSettings({
    WHISKRANK_PROJECT: 'whiskrank',
    WHISKRANK_INVOKERS: '3',
    WHISKRANK_INVOKER_MEMORY_MB: text,
    WHISKRANK_CPU: 'auto',
    WHISKRANK_RUNTIME_IMAGE: 'image',
    WHISKRANK_API_PORT: '3233',
    WHISKRANK_COUCHDB_PORT: '5984',
  }).WHISKRANK_INVOKER_MEMORY_MB;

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
