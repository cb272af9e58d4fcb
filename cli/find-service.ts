import { type ClientOptions, ConnectionError, Scangate } from '../client';
import type { Usage } from '../core/contract/responses';
import { DataFolder } from '../local/data-folder';
import { printRecord } from './terminal';

export interface ClientFlags {
  url?: string;
  key?: string;
  dataDir: string;
  json?: boolean;
}

/** The local key goes only to the local service. */
export function findService({ url, key, dataDir }: ClientFlags): ClientOptions {
  const baseUrl = url ?? (process.env.SCANGATE_URL || undefined);
  const apiKey = key ?? (process.env.SCANGATE_API_KEY || undefined);
  if (baseUrl !== undefined && apiKey !== undefined) return { baseUrl, apiKey };
  const folder = new DataFolder(dataDir);
  const local = folder.read('connection.json');
  if (local && (baseUrl === undefined || baseUrl.replace(/\/+$/, '') === local.base_url))
    return { baseUrl: local.base_url, apiKey: apiKey ?? local.api_key };
  throw new Error(
    baseUrl === undefined
      ? `No service is known in ${folder.dir}. Start one with "scangate serve", or pass --url and --key.`
      : 'That URL needs a key: pass --key, or set SCANGATE_API_KEY.',
  );
}

/** Asks for the usage first, so that a wrong address or key is one quick message and not one for each file. */
export async function connectToService(
  flags: ClientFlags,
): Promise<{ options: ClientOptions; usage: Usage }> {
  const options = findService(flags);
  const usage = await new Scangate({ ...options, retries: 2 }).usage().catch((error: unknown) => {
    throw error instanceof ConnectionError
      ? new Error(`${error.message}. Is the service running there?`)
      : error;
  });
  return { options, usage };
}

export async function printUsage(flags: ClientFlags): Promise<void> {
  printRecord((await connectToService(flags)).usage, flags);
}
