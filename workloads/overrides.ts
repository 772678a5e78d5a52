import { parse } from 'yaml';
import { z } from 'zod';
import { InputError } from '../lib/input-error';

const ALL_ITEMS = '*';

/** The part of JSON Schema that says which fields a value may have. */
interface Shape {
  readonly properties?: Readonly<Record<string, Shape>>;
  readonly additionalProperties?: Shape | boolean;
  readonly items?: Shape;
  readonly anyOf?: readonly Shape[];
}

/**
 * Gives a copy of the document with each `PATH=VALUE` applied in turn. A path has dots between its
 * fields, and a number or `*` for the items of a list. `schema` says which fields there may be, and
 * the values are left for it to check.
 */
export function withOverrides(
  document: object,
  overrides: readonly string[],
  schema: z.ZodType,
): object {
  if (overrides.length === 0) return document;
  const shape = z.toJSONSchema(schema, { io: 'input', unrepresentable: 'any' }) as Shape;
  return overrides.reduce((changed, text) => new Override(text).applyTo(changed, shape), document);
}

class Override {
  private readonly path: readonly string[];
  private readonly value: unknown;

  constructor(private readonly text: string) {
    const [, path, value] = /^([^=]+)=(.*\S.*)$/s.exec(text) ?? [];
    if (!path) throw this.error('write it as PATH=VALUE, such as platform.idleTimeoutMs=60000');
    this.path = path.trim().split('.');
    try {
      this.value = parse(value!, { logLevel: 'error' });
    } catch {
      throw this.error('the value is not valid YAML');
    }
  }

  applyTo(document: object, shape: Shape): object {
    return this.changed(document, shape, 0) as object;
  }

  /** It copies what it changes, since YAML's aliases let several fields share one object. */
  private changed(old: unknown, shape: Shape, depth: number): unknown {
    const key = this.path[depth];
    if (key === undefined) return this.value;
    const where = this.path.slice(0, depth).join('.') || 'the scenario';
    const nested = shape.anyOf?.find((one) => one.items ?? one.properties) ?? shape;
    const { items, properties, additionalProperties } = nested;
    if (items) {
      if (!Array.isArray(old) || old.length === 0) {
        throw this.error(`the scenario lists no ${where}; set the whole list, as ${where}=[...]`);
      }
      if (key !== ALL_ITEMS && !(/^\d+$/.test(key) && Number(key) < old.length)) {
        throw this.error(`${where} is a list; use ${ALL_ITEMS} or 0 to ${old.length - 1}`);
      }
      return old.map((item: unknown, index) =>
        key === ALL_ITEMS || Number(key) === index ? this.changed(item, items, depth + 1) : item,
      );
    }
    const isRecord = typeof additionalProperties === 'object' && key !== '__proto__';
    const field = ownValue(properties, key) ?? (isRecord ? additionalProperties : undefined);
    if (!field) {
      const known = properties ? `; it has ${Object.keys(properties).join(', ')}` : '';
      throw this.error(`${where} has no field "${key}"${known}`);
    }
    const fields = typeof old === 'object' ? old : undefined;
    return { ...fields, [key]: this.changed(ownValue(fields, key), field, depth + 1) };
  }

  private error(problem: string): InputError {
    return new InputError(`cannot set ${this.text}: ${problem}`);
  }
}

function ownValue(fields: object | null | undefined, key: string): unknown {
  return fields && Object.hasOwn(fields, key) ? Reflect.get(fields, key) : undefined;
}
