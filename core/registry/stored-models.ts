/** Of the weights that the release a67d82e shipped as `whiskrank`. */
const WHISKRANK_44_SHA256 = '6b55a1b952823965deabc9dc45e211d5520fd9d36516b939ff2a07f4cdfe7347';

/** The present name of the policy that a stored run recorded under this name and hash. */
export function presentNameOf(storedName: string, sha256: string | undefined): string {
  if (sha256 !== WHISKRANK_44_SHA256) return storedName;
  return storedName.replace(/^whiskrank(?=(-hold)?$)/i, 'whiskrank-44');
}
