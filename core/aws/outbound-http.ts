import { lookup } from 'node:dns/promises';
import { once } from 'node:events';
import { isIP, type Socket } from 'node:net';
import { Agent, buildConnector, type Dispatcher, request } from 'undici';
import { isDnsFailure } from './dns-errors';
import { type AddressPolicy, addressProblem, bareHost, urlProblem } from './outbound-address';

/** Its message names the cause and never the URL, so it is safe to store and to log. */
export class OutboundError extends Error {
  override readonly name = 'OutboundError';
}

export interface Network {
  resolve(host: string): Promise<string[]>;
  connect: buildConnector.connector;
}

export interface OutboundRequest {
  method: 'GET' | 'POST';
  headers: Record<string, string>;
  body?: string;
  /** How long the server may stay silent, before its headers or within its body. */
  silenceMs: number;
  signal: AbortSignal;
}

/** Follows no redirect: the caller sends each hop through it again. */
export type SendOutbound = (url: string, options: OutboundRequest) => Promise<Dispatcher.ResponseData>;

const systemNetwork = (): Network => ({
  // IPv4 first, because a function outside a VPC has no IPv6 route.
  resolve: async (host) =>
    (await lookup(host, { all: true })).sort((a, b) => a.family - b.family).map(({ address }) => address),
  connect: buildConnector({ timeout: 10_000 }),
});

const CAUSES: [RegExp, string][] = [
  [/ECONNREFUSED/, 'The connection was refused'],
  [/EHOSTUNREACH|ENETUNREACH|EHOSTDOWN|EADDRNOTAVAIL/, 'The server could not be reached'],
  [/^HPE_|HTTPParserError|_HEADERS_OVERFLOW/, "The server's answer was not valid HTTP"],
  [/TIMEOUT|ETIMEDOUT|TimeoutError/, 'The server took too long to answer'],
  [/CERT|SELF_SIGNED|UNABLE_TO_(VERIFY|GET)/, "The server's certificate is not valid"],
  [/SSL|TLS|EPROTO/, 'The TLS handshake failed'],
  [/SOCKET|ECONNRESET|EPIPE|LENGTH_MISMATCH/, 'The server closed the connection early'],
];

export function asOutboundError(error: unknown): OutboundError {
  if (error instanceof OutboundError) return error;
  const { code, name } = Object(error) as { code?: unknown; name?: unknown };
  const label = String(typeof code === 'string' ? code : name);
  if (isDnsFailure(error)) return new OutboundError(`The host name could not be resolved (${label})`);
  return new OutboundError(
    `${CAUSES.find(([pattern]) => pattern.test(label))?.[1] ?? 'The request failed'} (${label})`,
  );
}

async function connectChecked(
  target: buildConnector.Options,
  policy: AddressPolicy,
  network: Network,
): Promise<Socket> {
  const host = bareHost(target.hostname);
  const addresses = isIP(host) ? [host] : await network.resolve(host);
  const problem = addresses.map((address) => addressProblem(address, target.protocol, policy)).find(Boolean);
  if (problem) throw new OutboundError(`The URL ${problem}`);

  let firstError: unknown;
  for (const address of addresses) {
    try {
      // Given the address itself, the socket makes no second look-up. The certificate is still checked against the name.
      const checked = { ...target, hostname: address, servername: isIP(host) ? undefined : host };
      return await new Promise<Socket>((resolve, reject) => {
        network.connect(checked, (error, socket) => (error ? reject(error) : resolve(socket)));
      });
    } catch (error) {
      firstError ??= error;
    }
  }
  throw firstError ?? new OutboundError('The host name has no address');
}

function basicAuthorization({ username, password }: URL): Record<string, string> {
  if (!username && !password) return {};
  return {
    authorization: `Basic ${Buffer.from(unescape(`${username}:${password}`), 'latin1').toString('base64')}`,
  };
}

/** undici heeds a signal only once it is connected, and a host can have many addresses that never answer. */
async function rejectOnAbort(signal: AbortSignal): Promise<never> {
  if (!signal.aborted) await once(signal, 'abort');
  throw signal.reason;
}

/** The one way out to an address that a caller chose. */
export function createOutboundClient(
  policy: AddressPolicy,
  network: Network = systemNetwork(),
): SendOutbound {
  const dispatcher = new Agent({
    connect: (target, done) => {
      connectChecked(target, policy, network).then(
        (socket) => done(null, socket),
        (error: Error) => done(error, null),
      );
    },
  });
  return async (url, { silenceMs, headers, ...options }) => {
    const problem = urlProblem(url, policy);
    if (problem) throw new OutboundError(`The URL ${problem}`);
    try {
      const sending = request(url, {
        ...options,
        dispatcher,
        headers: { 'user-agent': 'Scangate', ...basicAuthorization(new URL(url)), ...headers },
        headersTimeout: silenceMs,
        bodyTimeout: silenceMs,
        // A kept connection would be dead after the function has been frozen, and cost an attempt.
        reset: true,
      });
      const response = await Promise.race([sending, rejectOnAbort(options.signal)]);
      // Dropping a body unread raises an error that nobody is waiting for.
      response.body.on('error', () => {});
      return response;
    } catch (error) {
      throw asOutboundError(error);
    }
  };
}
