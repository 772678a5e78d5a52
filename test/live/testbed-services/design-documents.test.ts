import { runInNewContext } from 'node:vm';
import {
  ACTIVATION_DESIGNS,
  ENTITY_DESIGNS,
  SUBJECT_DESIGNS,
  type DesignDocument,
} from '../../../live/testbed-services/design-documents';

/** The rows that each view emits for `doc`, leaving out the views that emit none. */
function rowsOf(designs: DesignDocument[], doc: object): Record<string, unknown[][]> {
  const rows: Record<string, unknown[][]> = {};
  for (const [view, { map }] of designs.flatMap(({ views }) => Object.entries(views))) {
    const emit = (...row: unknown[]) => (rows[view] ??= []).push(JSON.parse(JSON.stringify(row)));
    runInNewContext(`(${map})(doc)`, { doc, emit });
  }
  return rows;
}

describe('subjects', () => {
  const subject = { _id: 'ann', subject: 'ann', namespaces: [{ name: 'n', uuid: 'u', key: 'k' }] };

  it('are found by namespace and by key', () => {
    const identity = { _id: 'n/limits', namespace: 'n', uuid: 'u', key: 'k' };
    expect(rowsOf(SUBJECT_DESIGNS, subject)).toEqual({
      identities: [
        [['n'], identity],
        [['u', 'k'], identity],
      ],
    });
  });

  it.each([
    [{ ...subject, blocked: true }, { blockedNamespaces: [['n', 1]] }],
    [{ _id: 'n/limits', invocationsPerMinute: 0 }, { blockedNamespaces: [['n', 1]] }],
    [{ _id: 'n/limits', concurrentInvocations: 5 }, {}],
  ])('are blocked or not by %j', (doc, rows) => {
    expect(rowsOf(SUBJECT_DESIGNS, doc)).toEqual(rows);
  });
});

describe('entities', () => {
  const listed = { namespace: 'n', name: 'e', publish: false, annotations: [], updated: 5 };
  const entity = { ...listed, parameters: [{ key: 'password', value: 'never listed' }] };
  const binding = { namespace: 'other', name: 'p' };
  const shared = [[['n', 5], { ...listed, publish: true, binding: false }]];

  it.each([
    ['a trigger', entity, { triggers: [[['n', 5], listed]] }],
    ['a rule', { ...listed, trigger: {} }, { rules: [[['n', 5], 1]] }],
    ['a binding', { ...entity, binding }, { packages: [[['n', 5], { ...listed, binding }]] }],
    [
      'a shared package',
      { ...entity, publish: true, binding: {} },
      { packages: shared, 'packages-public': shared },
    ],
  ])('lists %s in its own views alone', (_, doc, rows) => {
    expect(rowsOf(ENTITY_DESIGNS, doc)).toEqual(rows);
  });

  it('lists an action under its package and its namespace, without its code', () => {
    const more = { namespace: 'n/p', limits: { memory: 128 } };
    const row = { ...listed, ...more, exec: { binary: false } };
    expect(rowsOf(ENTITY_DESIGNS, { ...entity, ...more, exec: { code: 'x' } })).toEqual({
      actions: [
        [['n/p', 5], row],
        [['n', 5], row],
      ],
    });
  });
});

describe('activations', () => {
  const facts = { namespace: 'n', name: 'a', activationId: 'id', start: 100 };

  it.each([
    [{ path: 'n/a' }, 'n/a'],
    [{ path: 'owner/p/a' }, 'n/p/a'],
    [{ path: 'owner/p/a', binding: 'n/b' }, 'n/b/a'],
    [{}, 'n/a'],
  ])('with the annotations %j are filed under %s', (notes, name) => {
    const annotations = Object.entries(notes).map(([key, value]) => ({ key, value }));
    const doc = { ...facts, annotations, end: 130, response: { statusCode: 1, result: {} } };
    const row = { ...facts, annotations, end: 130, duration: 30, statusCode: 1 };
    expect(rowsOf(ACTIVATION_DESIGNS, doc).activations).toEqual([
      [['n', 100], row],
      [[name, 100], row],
    ]);
  });

  it('have no duration or status if they have no end, as when a trigger fired', () => {
    const doc = { ...facts, end: 0, response: { statusCode: 0 } };
    expect(rowsOf(ACTIVATION_DESIGNS, doc).activations![0]).toEqual([['n', 100], facts]);
  });
});
