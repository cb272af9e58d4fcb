import { LIMITS } from '../contract/limits';

/** Without the credentials, query and fragment, where secrets are kept. */
export function withoutSecrets(url: string): string {
  const { origin, pathname } = new URL(url);
  // Percent-encoding can make an address nine times as long as it was sent.
  return (origin + pathname).slice(0, LIMITS.urlCharacters);
}
