import type { AddressPolicy } from './outbound-address';

export function addressPolicyOf(env: {
  ALLOW_PRIVATE_URLS?: 'true';
  PRIVATE_URLS_HINT?: string;
}): AddressPolicy {
  return { allowPrivate: env.ALLOW_PRIVATE_URLS === 'true', hint: env.PRIVATE_URLS_HINT };
}
