import { isIP } from 'node:net';
import { hostname } from 'node:os';
import { domainToASCII } from 'node:url';
import { z } from 'zod';

/** Nobody can register these names. The last three are Docker's and Kubernetes's. */
const PRIVATE_DOMAINS = ['localhost', '*.localhost', '*.internal', '*.svc', '*.cluster.local'];
const HOST_HEADER = /^(?:\[(?<ipv6>[^\]]+)\]|(?<name>[\w.-]+))(?::\d*)?$/;
const PATTERN = /^(?:\*|(?:\*\.)?[\w-]+(?:\.[\w-]+)*)$/;

export const allowedHostsSchema = z
  .string()
  .transform((text) => text.split(/[\s,]+/).filter(Boolean))
  .transform((names) => names.map((name) => canonical(domainToASCII(name))))
  .refine(
    (names) => names.every((name) => PATTERN.test(name)),
    'expected names such as agent.example.com or *.example.com, with no scheme or port',
  )
  .default([]);

/**
 * A web page can point its own domain at our address, and then read us as its own origin (DNS
 * rebinding). Its requests still carry that domain as their Host, and it cannot forge that header
 * as it can X-Forwarded-Host. So only names that no stranger can own are served, and listed ones.
 */
export class AllowedHosts {
  private readonly patterns: readonly string[];

  constructor(listed: readonly string[]) {
    this.patterns = [...PRIVATE_DOMAINS, hostname(), ...listed].map(canonical);
  }

  allows(header: string | undefined): boolean {
    // A browser always sends one.
    if (!header) return true;
    const { ipv6, name } = HOST_HEADER.exec(header)?.groups ?? {};
    if (name === undefined) return isIP(ipv6 ?? '') === 6;
    // A name with no dot is localhost, or a service of Compose or Kubernetes.
    if (isIP(name) || !name.includes('.')) return true;
    const host = canonical(name);
    return this.patterns.some((pattern) =>
      pattern.startsWith('*') ? host.endsWith(pattern.slice(1)) : host === pattern,
    );
  }
}

function canonical(name: string): string {
  return name.toLowerCase().replace(/\.$/, '');
}
