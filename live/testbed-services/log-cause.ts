const MAX_CHARACTERS = 300;

/** The most telling kind of line comes first. Each captures the part that is worth showing. */
const COMPLAINTS = [
  /^(?:error|WhiskRank cannot start): (.+)/,
  /^Exception in thread "main" (?:[\w.$]+: )?(.+)/,
  /Error response from daemon: (.+)/,
  // CouchDB's Erlang wraps a message in a deep term.
  /error,<<"(.+?)">>/,
  /\[ERROR\] (?:\[[^\]]*\] )*(.+)/,
  /^(?!\s+at )(.*(?:error|fatal|exception|cannot|can't|fail|denied).*)/i,
];

/** The line of a log that most likely says what is wrong, without the `secrets`. */
export function causeIn(log: string, secrets: readonly string[]): string | undefined {
  const safeLog = secrets.reduce((text, secret) => text.replaceAll(secret, '***'), log);
  const latestFirst = safeLog.split('\n').reverse();
  for (const pattern of COMPLAINTS) {
    for (const line of latestFirst) {
      const cause = pattern.exec(line)?.[1];
      if (cause) return cause.trim().slice(0, MAX_CHARACTERS);
    }
  }
  return undefined;
}

/** Only `docker run` puts its own name before the daemon's error. */
export function showsRefusedRun(log: string): boolean {
  return log.includes('docker: Error response from daemon');
}
