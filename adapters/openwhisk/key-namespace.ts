import { OpenWhiskApi } from './api';
import { InputError, messageOf } from '../../lib/input-error';
import {
  ACTION_SPELLINGS,
  DEFAULT_NAMESPACE,
  fullNameOf,
  parseActionName,
} from '../../core/openwhisk/action-name';
import { readOpenWhiskSettings } from './settings';

interface Key {
  readonly api: OpenWhiskApi;
  readonly namespace: string;
}

/** Resolves names that leave out their namespace. OpenWhisk is asked only if a name needs it. */
export class KeyNamespace {
  readonly notices: string[] = [];
  private key: Promise<Key> | undefined;

  constructor(private readonly environment: NodeJS.ProcessEnv) {}

  /** `given` is the user's text, and `example` the same with a namespace, for the refusal. */
  async nameFor(given: string, example: string): Promise<string> {
    const { namespace } = await this.open().catch((error: unknown) => {
      throw new InputError(
        `"${given}" needs the namespace of wsk's key, and OpenWhisk could not be asked for it ` +
          `(${messageOf(error)}). Name the namespace, as in ${example}`,
      );
    });
    return namespace;
  }

  /** Gives `namespace/[package/]action`, as controllers report it. */
  async resolveAction(text: string): Promise<string> {
    const name = parseActionName(text, 'namespace');
    if (!name) throw new InputError(`"${text}" is no action's name; expected ${ACTION_SPELLINGS}`);
    if (name.namespace === DEFAULT_NAMESPACE) {
      return fullNameOf({ ...name, namespace: await this.nameFor(text, `/guest/${name.path}`) });
    }
    const asInWsk = parseActionName(text, 'package')!;
    if (asInWsk.namespace === name.namespace) return fullNameOf(name);
    // `a/b` is a namespace's action or a package's, and only OpenWhisk knows whether the key has
    // such a package. Without a key, `a` is taken for a namespace.
    const key = await this.open().catch(() => undefined);
    if (key?.namespace === name.namespace) return fullNameOf(name);
    if (key && (await key.api.hasAction(asInWsk.path))) {
      return fullNameOf({ ...asInWsk, namespace: key.namespace });
    }
    const notice =
      `"${name.namespace}" is taken for a namespace, and not for a package; ` +
      `write /${name.namespace}/ACTION or /_/${name.namespace}/ACTION to say which`;
    if (!this.notices.includes(notice)) this.notices.push(notice);
    return fullNameOf(name);
  }

  private open(): Promise<Key> {
    return (this.key ??= readOpenWhiskSettings(this.environment).then(async (settings) => {
      const api = new OpenWhiskApi(settings);
      return { api, namespace: await api.namespace() };
    }));
  }
}
