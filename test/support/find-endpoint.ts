import { lookup } from 'node:dns/promises';

/** An emulator's address as the SDK should be given it. Rejects if nothing answers there. */
export async function findEndpoint(address: string): Promise<string> {
  const url = new URL(address);
  // With a host name, the SDK would put each bucket's name in front of it.
  url.hostname = (await lookup(url.hostname, { family: 4 })).address;
  await fetch(url, { signal: AbortSignal.timeout(30_000) });
  return url.origin;
}
