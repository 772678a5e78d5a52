import { createPrivateKey, X509Certificate } from 'node:crypto';
import { readFileSync } from 'node:fs';
import { InputError } from '../../lib/input-error';
import { isLfsPointer, LFS_POINTER } from '../../lib/lfs-pointer';

/** A path, and the variable that gave it. Errors name only the variable: a key may be pasted in it. */
export interface NamedFile {
  readonly variable: string;
  readonly path: string;
}

/** One or more certificates in PEM. Node itself would take any other text, and trust nobody. */
export function readCertificates(file: NamedFile): string {
  return readPem(file, 'a certificate in PEM', (text) => new X509Certificate(text));
}

export function readClientIdentity(
  certificateFile: NamedFile,
  keyFile: NamedFile,
): { cert: string; key: string } {
  const cert = readCertificates(certificateFile);
  const key = readPem(keyFile, 'a private key in PEM, with no passphrase', createPrivateKey);
  if (!new X509Certificate(cert).checkPrivateKey(createPrivateKey(key))) {
    throw new InputError(`${keyFile.variable}: not the key of ${certificateFile.variable}`);
  }
  return { cert, key };
}

function readPem(file: NamedFile, expected: string, parse: (text: string) => unknown): string {
  let text: string;
  try {
    text = readFileSync(file.path, 'utf8');
  } catch (error) {
    const { code } = error as NodeJS.ErrnoException;
    throw new InputError(`${file.variable}: cannot read the file (${code})`);
  }
  if (isLfsPointer(text)) throw new InputError(`${file.variable}: ${LFS_POINTER}`);
  try {
    parse(text);
  } catch {
    throw new InputError(`${file.variable}: expected a file with ${expected}`);
  }
  return text;
}
