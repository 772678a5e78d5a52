import { execFileSync } from 'node:child_process';
import { join } from 'node:path';
import { LOOPBACK } from '../../adapters/network/free-ports';

export interface Identity {
  readonly certFile: string;
  readonly keyFile: string;
}

export interface Certificates {
  readonly caFile: string;
  /** An authority that signed none of these. */
  readonly otherCaFile: string;
  /** Valid for the loopback address and for `SERVER_NAME`. */
  readonly server: Identity;
  readonly client: Identity;
}

export const SERVER_NAME = 'server.test';

/** Makes PEM files in `folder` with openssl. They last a day. */
export function makeCertificates(folder: string): Certificates {
  function make(name: string, ...more: string[]): Identity {
    const [certFile, keyFile] = [join(folder, `${name}.pem`), join(folder, `${name}.key`)];
    const request = 'req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -days 1';
    const names = ['-subj', `/CN=${name}`, '-out', certFile, '-keyout', keyFile];
    execFileSync('openssl', [...request.split(' '), ...names, ...more], { stdio: 'pipe' });
    return { certFile, keyFile };
  }
  const ca = make('ca');
  const signed = ['-CA', ca.certFile, '-CAkey', ca.keyFile, '-addext', 'basicConstraints=CA:FALSE'];
  const addresses = `subjectAltName=IP:${LOOPBACK},DNS:${SERVER_NAME}`;
  return {
    caFile: ca.certFile,
    otherCaFile: make('other-ca').certFile,
    server: make('server', ...signed, '-addext', addresses),
    client: make('client', ...signed),
  };
}

/** As the Helm chart and Ansible make it: self-signed, `CN=*.HOST`, with no alternative names. */
export function makeOpenWhiskCertificate(folder: string, name: string): Identity {
  const [certFile, keyFile] = [join(folder, `${name}.pem`), join(folder, `${name}.key`)];
  const request = 'req -new -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes';
  const names = ['-subj', '/O=OpenWhisk/CN=*.localhost', '-keyout', keyFile];
  const input = execFileSync('openssl', [...request.split(' '), ...names], { stdio: 'pipe' });
  const signing = ['x509', '-req', '-days', '1', '-signkey', keyFile, '-out', certFile];
  execFileSync('openssl', signing, { input, stdio: 'pipe' });
  return { certFile, keyFile };
}
