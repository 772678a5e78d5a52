/**
 * The views that OpenWhisk queries. Their names, keys and values are its interface to CouchDB.
 * The functions are ES5, which is all that CouchDB's oldest JavaScript engine runs.
 */
export interface DesignDocument {
  readonly _id: string;
  readonly views: Record<string, { readonly map: string; readonly reduce?: string }>;
}

const ENTITY_FIELDS = ['namespace', 'name', 'version', 'publish', 'annotations', 'updated'];
const ACTIVATION_FIELDS = [
  ...['namespace', 'name', 'version', 'publish', 'annotations'],
  ...['activationId', 'start', 'cause'],
];

/** A countable view. `body` runs for documents that pass `test`, with `row` holding `fields`. */
function listing(test: string, fields: string[], body: string): DesignDocument['views'][string] {
  const row = fields.map((field) => `${field}: doc.${field}`).join(', ');
  const map = `function (doc) {
    if (!doc.namespace || !(${test})) return;
    var row = { ${row} };
    ${body}
  }`;
  return { map, reduce: '_count' };
}

/** An entity in a package is listed under `namespace/package`, and under the namespace too. */
const EMIT_IN_BOTH_SCOPES = `
    var owner = doc.namespace.split('/')[0];
    var scopes = owner === doc.namespace ? [owner] : [doc.namespace, owner];
    scopes.forEach(function (scope) { emit([scope, doc.updated], row); });`;

const ADD_ENDING = `
    if (doc.end) {
      row.end = doc.end;
      row.duration = doc.end - doc.start;
      if (doc.response) row.statusCode = doc.response.statusCode;
    }`;

export const SUBJECT_DESIGNS: DesignDocument[] = [
  {
    _id: '_design/subjects.v2.0.0',
    views: {
      identities: {
        // The row's _id makes include_docs fetch the namespace's limits with the identity.
        map: `function (doc) {
          if (doc.blocked) return;
          (doc.namespaces || []).forEach(function (own) {
            var row = { _id: own.name + '/limits', namespace: own.name, uuid: own.uuid, key: own.key };
            [[own.name], [own.uuid, own.key]].forEach(function (key) { emit(key, row); });
          });
        }`,
      },
    },
  },
  {
    _id: '_design/namespaceThrottlings',
    views: {
      blockedNamespaces: {
        map: `function (doc) {
          var limited = /^(.*)[/]limits$/.exec(doc._id);
          var hasNoAllowance = doc.invocationsPerMinute === 0 || doc.concurrentInvocations === 0;
          if (limited && hasNoAllowance) emit(limited[1], 1);
          if (limited || !doc.subject || !doc.blocked) return;
          (doc.namespaces || []).forEach(function (own) { emit(own.name, 1); });
        }`,
        reduce: '_sum',
      },
    },
  },
];

export const ENTITY_DESIGNS: DesignDocument[] = [
  {
    _id: '_design/whisks.v2.1.0',
    views: {
      actions: listing(
        'doc.exec',
        [...ENTITY_FIELDS, 'limits'],
        `row.exec = { binary: Boolean(doc.exec.binary) }; ${EMIT_IN_BOTH_SCOPES}`,
      ),
      triggers: listing(
        'doc.parameters && !doc.exec && !doc.binding',
        ENTITY_FIELDS,
        EMIT_IN_BOTH_SCOPES,
      ),
      rules: listing('doc.trigger', [], `row = 1; ${EMIT_IN_BOTH_SCOPES}`),
      // A package that is no binding has an empty object there.
      packages: listing(
        'doc.binding',
        ENTITY_FIELDS,
        'row.binding = doc.binding.name ? doc.binding : false; emit([doc.namespace, doc.updated], row);',
      ),
      'packages-public': listing(
        'doc.publish && doc.binding && !doc.binding.name',
        ENTITY_FIELDS,
        'row.binding = false; emit([doc.namespace, doc.updated], row);',
      ),
    },
  },
];

export const ACTIVATION_DESIGNS: DesignDocument[] = [
  {
    _id: '_design/whisks.v2.1.0',
    views: {
      activations: listing(
        'doc.activationId',
        ACTIVATION_FIELDS,
        `${ADD_ENDING} emit([doc.namespace, doc.start], row);`,
      ),
    },
  },
  {
    _id: '_design/whisks-filters.v2.1.1',
    views: {
      // Keyed by the name that the caller used: through a binding, that is the binding's package.
      activations: listing(
        'doc.activationId',
        ACTIVATION_FIELDS,
        `${ADD_ENDING}
        var notes = {};
        (doc.annotations || []).forEach(function (note) { notes[note.key] = note.value; });
        var called = String(notes.binding ? notes.binding + '/' + doc.name : notes.path).split('/');
        var inPackage = called.length === 3 ? [called[1]] : [];
        emit([[doc.namespace].concat(inPackage, doc.name).join('/'), doc.start], row);`,
      ),
    },
  },
];
