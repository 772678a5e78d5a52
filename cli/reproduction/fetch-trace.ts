import { createHash } from 'node:crypto';
import { mkdir, mkdtemp, rename, rm } from 'node:fs/promises';
import { homedir } from 'node:os';
import { join, resolve } from 'node:path';
import { download, printableUrl } from '../../adapters/download';
import { extractMember } from '../../adapters/tar';
import { InputError, messageOf } from '../../core/input-error';
import { statInput } from '../../workloads/input-file';
import { openTraceFile } from '../../workloads/traces/trace-file';
import { withProgress } from '../progress';

/** It has moved before. AzureFunctionsDataset2019.md in that repository has the current link. */
const MICROSOFT_URL =
  'https://github.com/Azure/AzurePublicDataset/releases/download/dataset-functions-2019/' +
  'azurefunctions_dataset2019_azurefunctions-dataset2019.tar.xz';
/** One of the 14 days has far more series than twelve workloads need. */
const FIRST_DAY = 'invocations_per_function_md.anon.d01.csv';
/** The archive and a day are each about 140 MB. */
const MAX_FILE_MB = 512;
const DOWNLOAD_TIMEOUT_MS = 30 * 60_000;
const UNPACK_TIMEOUT_MS = 10 * 60_000;

export const TRACE_CREDIT =
  "Microsoft's Azure Functions 2019 trace, CC-BY 4.0; Shahrad et al., " +
  '"Serverless in the Wild", USENIX ATC 2020';

export interface TraceOrigin {
  /** Default: Microsoft's address. */
  readonly mirror?: URL;
  /** Default: `whiskrank` in the user's cache folder. */
  readonly cache?: string;
}

/** The path of the trace's first day, which is downloaded unless the cache has it. */
export async function fetchTrace({ mirror, cache }: TraceOrigin): Promise<string> {
  const url = mirror ?? new URL(MICROSOFT_URL);
  // A folder for each address, so that a mirror's file never passes for Microsoft's.
  const key = createHash('sha256').update(printableUrl(url)).digest('hex').slice(0, 12);
  const folder = resolve(cache ?? defaultCache(), `azure-2019-${key}`);
  const path = join(folder, FIRST_DAY);
  if (await statInput(path)) {
    console.error(`Using the cached ${path}`);
    return path;
  }
  const scratch = await makeScratchFolder(folder);
  try {
    // The rename is atomic, so the cache holds a whole, checked file or none.
    await rename(await downloadInto(scratch, url), path);
  } catch (error) {
    throw new InputError(`${messageOf(error)}; try again, or use --mirror URL or --trace FILE`);
  } finally {
    await rm(scratch, { recursive: true, force: true });
  }
  console.error(`Cached as ${path}`);
  return path;
}

function defaultCache(): string {
  return join(process.env.XDG_CACHE_HOME || join(homedir(), '.cache'), 'whiskrank');
}

async function makeScratchFolder(folder: string): Promise<string> {
  try {
    await mkdir(folder, { recursive: true });
    return await mkdtemp(join(folder, 'partial-'));
  } catch (error) {
    throw new InputError(`cannot write to ${folder} (${messageOf(error)}); pass another --cache`);
  }
}

async function downloadInto(scratch: string, url: URL): Promise<string> {
  const [archivePath, outPath] = [join(scratch, 'trace.tar.xz'), join(scratch, FIRST_DAY)];
  console.error(`Downloading ${TRACE_CREDIT}, from ${printableUrl(url)}`);
  await withProgress({ label: 'downloading, %', steps: 100, logged: true }, (step) =>
    download(url, archivePath, {
      maxMb: MAX_FILE_MB,
      timeoutMs: DOWNLOAD_TIMEOUT_MS,
      onProgress: (doneShare) => step(Math.floor(100 * doneShare)),
    }),
  );
  console.error(`Unpacking ${FIRST_DAY}`);
  const limits = { maxMb: MAX_FILE_MB, timeoutMs: UNPACK_TIMEOUT_MS };
  await extractMember({ archivePath, member: FIRST_DAY, outPath, ...limits });
  await openTraceFile(outPath).catch(() => {
    throw new InputError(`the archive's ${FIRST_DAY} is not a trace`);
  });
  return outPath;
}
