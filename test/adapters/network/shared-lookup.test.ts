import dns from 'node:dns';
import { sharedLookup } from '../../../adapters/network/shared-lookup';

afterEach(() => jest.restoreAllMocks());

test('a name is looked up once at a time, and all who asked get its answer', () => {
  const lookup = jest.spyOn(dns, 'lookup').mockImplementation(() => undefined);
  const listeners = [jest.fn(), jest.fn(), jest.fn(), jest.fn()];
  ['slow', 'slow', 'other'].forEach((host, at) => sharedLookup(host, {}, listeners[at]));
  lookup.mock.calls[0][2](null, '192.0.2.1', 4);
  sharedLookup('slow', {}, listeners[3]);

  expect(lookup.mock.calls.map(([host]) => host)).toEqual(['slow', 'other', 'slow']);
  const answered = [[null, '192.0.2.1', 4]];
  expect(listeners.map(({ mock }) => mock.calls)).toEqual([answered, answered, [], []]);
});
