// The team's OpenID Connect provider: the authorization code flow, with PKCE.

import type { Configuration } from 'openid-client';
import * as z from 'zod';
import { logger } from '../aws/telemetry';
import { HOUR_MS } from '../time';
import type { OidcSettings } from '../wiring/oidc';
import { plainAddress } from './manage-members';
import { SignInRefusal } from './sign-in';

const TIMEOUT_SECONDS = 8;

/** What the browser keeps while it is at the provider. */
export const attemptSchema = z.object({
  state: z.string().min(1),
  nonce: z.string(),
  verifier: z.string(),
  redirectUri: z.url(),
  accountId: z.string().optional(),
});
export type Attempt = z.infer<typeof attemptSchema>;

// Only a sign-in pays for loading these.
const library = () => import('openid-client');

async function readSecret(SecretId: string): Promise<string | undefined> {
  const { GetSecretValueCommand, SecretsManagerClient } = await import('@aws-sdk/client-secrets-manager');
  return (
    await new SecretsManagerClient().send(new GetSecretValueCommand({ SecretId }))
  ).SecretString?.trim();
}

/** A library's error can hold the tokens, so only its words are logged. */
function refuse(
  problem: 'provider_unavailable' | 'provider_refused',
  error: Error & { error?: string },
): never {
  logger.warn('A sign-in through the provider failed', {
    cause: error.message,
    code: error.error ?? error.name,
  });
  throw new SignInRefusal(problem);
}

export class IdentityProvider {
  private known: { configuration: Configuration; until: number } | undefined;

  constructor(private readonly settings: OidcSettings & { clientSecret?: string }) {}

  /** `asksAgain` lets somebody who was refused choose another address. */
  async begin(
    redirectUri: string,
    accountId: string | undefined,
    asksAgain: boolean,
  ): Promise<{ url: string; attempt: Attempt }> {
    const [client, configuration] = await Promise.all([library(), this.configuration()]);
    const [state, nonce, verifier] = [
      client.randomState(),
      client.randomNonce(),
      client.randomPKCECodeVerifier(),
    ];
    const { href } = client.buildAuthorizationUrl(configuration, {
      ...{ redirect_uri: redirectUri, scope: 'openid email', state, nonce },
      code_challenge: await client.calculatePKCECodeChallenge(verifier),
      code_challenge_method: 'S256',
      ...(asksAgain && { prompt: 'login' }),
    });
    return { url: href, attempt: { state, nonce, verifier, redirectUri, accountId } };
  }

  /** The person's verified address. `query` is what the provider sent the browser back with. */
  async finish({ state, nonce, verifier, redirectUri }: Attempt, query: string): Promise<string> {
    const answer = Object.assign(new URL(redirectUri), { search: query });
    if (answer.searchParams.get('state') !== state) throw new SignInRefusal('attempt_unknown');
    const [client, configuration] = await Promise.all([library(), this.configuration()]);
    async function readClaims() {
      const checks = { pkceCodeVerifier: verifier, expectedState: state, expectedNonce: nonce };
      const tokens = await client.authorizationCodeGrant(configuration, answer, checks);
      const claims = tokens.claims();
      return claims?.email
        ? claims
        : client.fetchUserInfo(configuration, tokens.access_token, claims?.sub ?? '');
    }
    const { email, email_verified: isVerified } = await readClaims().catch((error) =>
      refuse('provider_refused', error),
    );
    // Cognito can give it as text.
    if (typeof email !== 'string' || String(isVerified) !== 'true') throw new SignInRefusal('unverified');
    return plainAddress(email);
  }

  /** Read again every hour, because the secret may have been rotated. */
  private async configuration(): Promise<Configuration> {
    if (this.known && this.known.until > Date.now()) return this.known.configuration;
    const configuration = await this.discover().catch((error) => refuse('provider_unavailable', error));
    this.known = { configuration, until: Date.now() + HOUR_MS };
    return configuration;
  }

  private async discover(): Promise<Configuration> {
    const { issuer, clientId, clientSecretName, clientSecret } = this.settings;
    const client = await library();
    const secret = clientSecretName ? await readSecret(clientSecretName) : clientSecret;
    return client.discovery(
      new URL(issuer),
      clientId,
      undefined,
      secret ? client.ClientSecretBasic(secret) : client.None(),
      {
        timeout: TIMEOUT_SECONDS,
        // The settings allow that on loopback only.
        execute: issuer.startsWith('http:') ? [client.allowInsecureRequests] : [],
      },
    );
  }
}
