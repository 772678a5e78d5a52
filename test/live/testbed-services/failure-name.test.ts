import { failureName, namingFailure } from '../../../live/testbed-services/failure-name';

test('a cause becomes a name that Docker takes, whatever it holds', () => {
  expect(failureName('a-1', 'agent exited: no file "my-model.onnx".')).toBe(
    'a-1.LAST-FAILURE.agent-exited--no-file-my-model.onnx',
  );
  expect(failureName('a-1', 'é/?&=\n: x'.repeat(500))).toMatch(/^[\w.-]{1,200}$/);
});

test('each failure replaces the one before, and a sound start restores the name', async () => {
  const self = { name: 'ready-1' };
  const engine = {
    container: async () => ({ ...self }),
    rename: async (_container, name) => void (self.name = name),
  };
  for (const cause of ['first', 'second']) {
    const failing = namingFailure(engine, () => Promise.reject(new Error(cause)));
    await expect(failing).rejects.toThrow(cause);
    expect(self.name).toBe(`ready-1.LAST-FAILURE.${cause}`);
  }
  await namingFailure(engine, async () => undefined);
  expect(self.name).toBe('ready-1');
});
