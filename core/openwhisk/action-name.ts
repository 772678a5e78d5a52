import { z } from 'zod';

/** OpenWhisk's rule for the name of a namespace, a package or an action. */
const ENTITY_NAME = /^\w(?:[\w@ .&-]{0,254}[\w@.&-])?$/;
/** Stands for the namespace of the key in use, in `wsk` and in OpenWhisk's API. */
export const DEFAULT_NAMESPACE = '_';
export const ACTION_SPELLINGS = '[/NAMESPACE/][PACKAGE/]ACTION';

export interface ActionName {
  /** May be `DEFAULT_NAMESPACE`. */
  readonly namespace: string;
  /** `action` or `package/action`. */
  readonly path: string;
}

/**
 * Reads a name in any spelling that `wsk` takes. Only `a/b` has two readings: `wsk` takes `a` for a
 * package, while OpenWhisk's records, and so our files, have the namespace there.
 */
export function parseActionName(
  text: string,
  firstOfTwo: 'package' | 'namespace',
): ActionName | undefined {
  const isRooted = text.trim().startsWith('/');
  const parts = text.trim().replace(/^\//, '').split('/');
  if (parts.length > 3 || !parts.every((part) => ENTITY_NAME.test(part))) return undefined;
  if (parts.length === 1 && isRooted) return undefined;
  const hasNamespace =
    isRooted ||
    parts.length === 3 ||
    (parts.length === 2 && (firstOfTwo === 'namespace' || parts[0] === DEFAULT_NAMESPACE));
  return { namespace: hasNamespace ? parts.shift()! : DEFAULT_NAMESPACE, path: parts.join('/') };
}

/** Takes `guest` and `/guest`, as `wsk list` does. */
export function parseNamespace(text: string): string | undefined {
  const name = text.trim().replace(/^\//, '');
  return ENTITY_NAME.test(name) ? name : undefined;
}

/** As controllers report it: `namespace/[package/]action`. */
export function fullNameOf({ namespace, path }: ActionName): string {
  return `${namespace}/${path}`;
}

/** Gives the full name, for a file that is read where there is no key to give a namespace. */
export const fullActionNameSchema = z.string().transform((text, context) => {
  const name = parseActionName(text, 'namespace');
  if (name && name.namespace !== DEFAULT_NAMESPACE) return fullNameOf(name);
  const message = name
    ? `name its namespace, as in /guest/${name.path}; "wsk action list" prints the full name`
    : 'expected /NAMESPACE/[PACKAGE/]ACTION';
  context.addIssue({ code: 'custom', message, input: text });
  return z.NEVER;
});
