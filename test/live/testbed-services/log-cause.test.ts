import { causeIn } from '../../../live/testbed-services/log-cause';

const FAREWELL = '[2027-01-02T13:05:37.876Z] [INFO] Remoting shut down.';
const CONSEQUENCE = '[2027-01-02T13:06:10.459Z] [ERROR] [#tid_sid_unknown] [] Failed to start it.';

test.each([
  [['error: unknown policy "x"', CONSEQUENCE], 'unknown policy "x"'],
  [['WhiskRank cannot start: a must be b', FAREWELL], 'a must be b'],
  [['Exception in thread "main" java.lang.Error: no hosts', '\tat a.Error.b(c)'], 'no hosts'],
  [['[ERROR] stderr: docker: Error response from daemon: no network', CONSEQUENCE], 'no network'],
  [['[ERROR] an earlier one', CONSEQUENCE, FAREWELL], 'Failed to start it.'],
  [["Can't open the file", '\tat a.Error.b(c)'], "Can't open the file"],
  [['error: the login me:s3cret is refused'], 'the login me:*** is refused'],
  [['Terminated ({bad,{startup_error,<<"No file.">>}})', 'Crash dump: done'], 'No file.'],
  [[FAREWELL], undefined],
])('the cause in %j is %j', (lines, cause) => {
  expect(causeIn(lines.join('\n'), ['s3cret'])).toBe(cause);
});
