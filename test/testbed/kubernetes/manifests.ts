import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { parseAllDocuments } from 'yaml';
import { REPOSITORY } from '../../support/cli';

export const FOLDER = join(REPOSITORY, 'testbed', 'kubernetes');

export interface Container {
  name: string;
  image?: string;
  command?: string[];
  args?: string[];
  env: { name: string; value?: string; valueFrom?: Record<string, Record<string, unknown>> }[];
  ports?: { containerPort: number }[];
  livenessProbe?: { httpGet: { path: string } };
  readinessProbe?: { httpGet: { path: string } };
}

/** The fields that the tests read, of any kind of object. */
export interface Manifest {
  kind: string;
  metadata: { name: string };
  spec: {
    ports: { port: number }[];
    template: { metadata: { labels: object }; spec: { containers: Container[] } };
  };
}

export function parseManifests(text: string): Manifest[] {
  return parseAllDocuments(text).flatMap((document) => document.toJS() ?? []);
}

export function containerIn(manifests: Manifest[], name: string): Container {
  const containers = manifests.flatMap(({ spec }) => spec?.template?.spec.containers ?? []);
  const found = containers.find((container) => container.name === name);
  if (!found) throw new Error(`no container is named ${name}`);
  return found;
}

/** From a file of testbed/kubernetes, for a release named `ow`. */
export function ownManifests(file: string): Manifest[] {
  const text = readFileSync(join(FOLDER, file), 'utf8');
  return parseManifests(text.replace('__RELEASE__', 'ow').replace('__IMAGE__', 'whiskrank:test'));
}

export function ownContainer(file: string, name: string): Container {
  return containerIn(ownManifests(file), name);
}

/** `references` stands in for the kubelet: it is keyed by a Secret's key or a field's path. */
export function variablesOf(
  { env }: Container,
  references: Record<string, string> = {},
): Record<string, string | undefined> {
  return Object.fromEntries(
    env.map(({ name, value, valueFrom }) => {
      const reference = valueFrom?.secretKeyRef?.key ?? valueFrom?.fieldRef?.fieldPath;
      return [name, value ?? references[String(reference)]];
    }),
  );
}
