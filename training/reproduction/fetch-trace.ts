import { createHash } from 'node:crypto';
import { mkdir, mkdtemp, rename, rm } from 'node:fs/promises';
import { homedir } from 'node:os';
import { dirname, join, resolve } from 'node:path';
import { download, printableUrl } from '../../adapters/network/download';
import { extractMember } from '../../adapters/files/tar';
import { InputError, messageOf } from '../../lib/input-error';
import { statInput } from '../../workloads/input-file';
import { openTraceFile } from '../../workloads/traces/trace-file';
import { withProgress } from '../../adapters/process/progress';

/**
 * The archive keeps moving. AzureFunctionsDataset2019.md in Azure/AzurePublicDataset linked the
 * second address in October 2025; other projects have since found it closed, and use the first.
 */
export const MICROSOFT_URLS = [
  'https://github.com/Azure/AzurePublicDataset/releases/download/dataset-functions-2019/azurefunctions_dataset2019_azurefunctions-dataset2019.tar.xz',
  'https://azurepublicdatasettraces.blob.core.windows.net/azurepublicdatasetv2/azurefunctions_dataset2019/azurefunctions-dataset2019.tar.xz',
].map((address) => new URL(address));
/** One of the 14 days has far more series than twelve workloads need. */
const FIRST_DAY = 'invocations_per_function_md.anon.d01.csv';
/** The archive and a day are each about 140 MB. */
const MAX_FILE_MB = 512;
const DOWNLOAD_TIMEOUT_MS = 30 * 60_000;
const UNPACK_TIMEOUT_MS = 10 * 60_000;

export const TRACE_CREDIT =
  "Microsoft's Azure Functions 2019 trace, CC-BY 4.0; Shahrad et al., " +
  '"Serverless in the Wild", USENIX ATC 2020';

/** The path of the trace's first day: from the cache, or else from the first URL that works. */
export async function fetchTrace(urls: readonly URL[], cache = defaultCache()): Promise<string> {
  for (const path of urls.map((url) => cachedPath(cache, url))) {
    if (!(await statInput(path))) continue;
    console.error(`Using the cached ${path}`);
    return path;
  }
  const failures: string[] = [];
  for (const url of urls) {
    const path = cachedPath(cache, url);
    const scratch = await makeScratchFolder(dirname(path));
    try {
      // The rename is atomic, so the cache holds a whole, checked file or none.
      await rename(await downloadInto(scratch, url), path);
      console.error(`Cached as ${path}`);
      return path;
    } catch (error) {
      failures.push(messageOf(error));
    } finally {
      await rm(scratch, { recursive: true, force: true });
    }
  }
  throw new InputError(`${failures.join('; ')}; try again, or use --mirror URL or --trace FILE`);
}

/** A folder for each address, so that a mirror's file never passes for Microsoft's. */
function cachedPath(cache: string, url: URL): string {
  const key = createHash('sha256').update(printableUrl(url)).digest('hex').slice(0, 12);
  return resolve(cache, `azure-2019-${key}`, FIRST_DAY);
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
