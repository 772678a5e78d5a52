import { whiskrank } from '../../support/cli';

test.each([
  [{ WHISKRANK_POLICY: 'fastest' }, /unknown policy/],
  [{ WHISKRANK_HTTP_PORT: 'eighty' }, /WHISKRANK_HTTP_PORT/],
  [{ WHISKRANK_KAFKA_BROKERS: 'localhost' }, /WHISKRANK_KAFKA_BROKERS.*host:port/],
  [{ WHISKRANK_REDIS_URL: 'http://user:hunter2@127.0.0.1' }, /WHISKRANK_REDIS_URL/],
  [{ WHISKRANK_REDIS_URL: 'redis://:hunter2%@127.0.0.1' }, /as %25/],
  [{ WHISKRANK_REDIS_URL: 'redis://127.0.0.1/abc' }, /database must be a number/],
  [{ WHISKRANK_REDIS_URL: 'hunter2' }, /expected a URL/],
  [{ WHISKRANK_TRAJECTORY_DIR: 'package.json/logs' }, /WHISKRANK_TRAJECTORY_DIR/],
])('%j gets one line, with no secret in it', async (variables, message) => {
  const { code, stderr } = await whiskrank(['agent'], variables);
  expect(code).toBe(1);
  expect(stderr.trimEnd().split('\n')).toEqual([expect.stringMatching(message)]);
  expect(stderr).not.toContain('hunter2');
});
