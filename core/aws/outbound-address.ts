import ipaddr from 'ipaddr.js';
import { LIMITS } from '../contract/limits';

export interface AddressPolicy {
  /** Also lets plain HTTP reach loopback. */
  allowPrivate: boolean;
  /** Added to a refusal that `allowPrivate` would have lifted. */
  hint?: string;
}

const GLOBAL_IPV6 = ipaddr.parseCIDR('2000::/3');

export function reachOf(address: string): 'public' | 'loopback' | 'private' {
  // This unwraps an IPv4-mapped address. Other IPv6 forms that embed IPv4 are never `unicast` inside 2000::/3.
  const parsed = ipaddr.process(address);
  if (parsed.range() === 'loopback') return 'loopback';
  return parsed.range() === 'unicast' && (parsed.kind() === 'ipv4' || parsed.match(GLOBAL_IPV6))
    ? 'public'
    : 'private';
}

/** The host as a resolver or a socket takes it, without an IPv6 literal's brackets. */
export const bareHost = (hostname: string): string => hostname.replace(/^\[|\]$/g, '');

function literalAddress({ hostname }: URL): string | undefined {
  if (/(^|\.)localhost\.?$/.test(hostname)) return '127.0.0.1';
  return ipaddr.isValid(bareHost(hostname)) ? bareHost(hostname) : undefined;
}

const hinted = (problem: string, { hint }: AddressPolicy): string =>
  hint ? `${problem} (${hint})` : problem;

/** Why this address may not be connected to, as the end of a sentence; undefined if it may. */
export function addressProblem(address: string, protocol: string, policy: AddressPolicy): string | undefined {
  const reach = reachOf(address);
  if (protocol !== 'https:' && (protocol !== 'http:' || reach !== 'loopback')) return 'must be an HTTPS URL';
  if (reach === 'public' || policy.allowPrivate) return undefined;
  return hinted(
    protocol === 'https:'
      ? 'must not point to a private address'
      : 'must be an HTTPS URL at a public address',
    policy,
  );
}

/** What can be said against a URL without resolving its name. */
export function urlProblem(text: string, policy: AddressPolicy): string | undefined {
  if (text.length > LIMITS.urlCharacters) return `must be at most ${LIMITS.urlCharacters} characters long`;
  if (!URL.canParse(text)) return 'must be a valid HTTPS URL';
  const url = new URL(text);
  const address = literalAddress(url);
  if (address) return addressProblem(address, url.protocol, policy);
  return url.protocol === 'https:' ? undefined : 'must be an HTTPS URL';
}
