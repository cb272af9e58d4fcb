import { once } from 'node:events';
import { lstatSync, rmSync } from 'node:fs';
import { type AddressInfo, connect, createServer, type Server } from 'node:net';
import { ConnectionError, Scangate } from '../../client';
import type { ScanType } from '../../core/contract/vocabulary';
import { type ClientFlags, findService } from '../find-service';
import { type PolicyFlags, policyOf } from '../scan/policy-option';
import { printable } from '../terminal';
import { answerFor, answerForFailure, UNAVAILABLE } from './answer';
import { type ScanStream, serveConnection } from './connection';

export type ListenAddress = { path: string } | { host: string; port: number };

export interface ClamdFlags extends ClientFlags, PolicyFlags {
  listen: ListenAddress;
  types?: ScanType[];
}

const SILENCE_MS = 10_000;
/** A client is waiting, so an outage is reported after about a second. */
const RETRIES = 2;
/** Longer than a scan and its retries can take. */
const LONGEST_SCAN_MS = 15 * 60_000;

const warn = (sentence: string) => console.error(printable(sentence));

/** A killed process leaves its socket behind. One that still answers stays, and so does any other file. */
async function removeDeadSocket(path: string): Promise<void> {
  if (!lstatSync(path, { throwIfNoEntry: false })?.isSocket()) return;
  const probe = connect(path);
  await once(probe, 'connect').then(
    () => probe.destroy(),
    (error) => error.code === 'ECONNREFUSED' && rmSync(path),
  );
}

/** Returns the address in words. */
async function listen(server: Server, address: ListenAddress): Promise<string> {
  if ('path' in address) await removeDeadSocket(address.path);
  // Like clamd's own socket, and like a port, it is open to every user who can reach it.
  await once(server.listen({ ...address, readableAll: true, writableAll: true }), 'listening');
  if ('path' in address) return address.path;
  const { address: ip, port } = server.address() as AddressInfo;
  if (!/^(127\.|::1$)/.test(ip))
    warn(
      "WARNING: clamd's protocol has no authentication. Whoever can reach this port scans with your key, at your cost.",
    );
  return `${ip.includes(':') ? `[${ip}]` : ip}:${port}`;
}

export async function serveClamd(flags: ClamdFlags): Promise<void> {
  const request = {
    policy: policyOf(flags),
    scanTypes: flags.types ?? (['virus'] as ScanType[]),
    filename: '',
  };
  const client = new Scangate({
    ...findService(flags),
    retries: RETRIES,
    onWarning: (sentence) => warn(`WARNING: ${sentence} No file is answered OK.`),
  });
  const scan: ScanStream = (bytes, closed) =>
    client
      .scan(bytes, { ...request, signal: AbortSignal.any([closed, AbortSignal.timeout(LONGEST_SCAN_MS)]) })
      .then(
        (result) => answerFor(result, request.scanTypes),
        (error: Error) => {
          const answer = answerForFailure(error) ?? UNAVAILABLE;
          if (answer === UNAVAILABLE && !closed.aborted) warn(`A file was not checked: ${error.message}`);
          return answer;
        },
      );
  // A wrong key or policy would turn every answer into an ERROR. A service that is down may come back.
  await (request.policy ? client.submit(new Uint8Array(), request) : client.usage()).catch((error) => {
    if (!(error instanceof ConnectionError)) throw error;
    warn(`WARNING: ${error.message}. Every answer is an ERROR until the service is back.`);
  });

  const server = createServer({ allowHalfOpen: true, noDelay: true }, (socket) =>
    serveConnection(socket, scan, SILENCE_MS),
  );
  console.log(
    `Speaking clamd's protocol on ${printable(await listen(server, flags.listen))}. Press Ctrl-C to stop.`,
  );
  await Promise.race(['SIGINT', 'SIGTERM'].map((signal) => once(process, signal)));
  // Scans under way are answered first.
  await once(server.close(), 'close');
}
