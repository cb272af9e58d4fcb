// A real OpenID Connect provider on loopback. Its login form takes any address, and verifies all but "unverified@…".
import { createServer } from 'node:http';
import { text } from 'node:stream/consumers';
import Provider from 'oidc-provider';

const [redirectUri, client_secret] = process.argv.slice(2);
const server = createServer().listen(0, '127.0.0.1', () => {
  const issuer = `http://localhost:${server.address().port}`;
  const provider = new Provider(issuer, {
    clients: [{ client_id: 'scangate', client_secret, redirect_uris: [redirectUri] }],
    claims: { email: ['email', 'email_verified'] },
    cookies: { keys: ['test'] },
    pkce: { required: () => true },
    // Its own pages load a font from elsewhere.
    features: { devInteractions: { enabled: false } },
    renderError: (context, out) => Object.assign(context, { body: out }),
    findAccount: (_context, sub) => ({
      accountId: sub,
      claims: () => ({ sub, email: sub, email_verified: !sub.startsWith('unverified@') }),
    }),
  });

  async function logIn(request, response) {
    if (request.method === 'GET')
      return response
        .writeHead(200, { 'content-type': 'text/html' })
        .end('<form method="post"><input name="address" aria-label="Address"><button>Log in</button></form>');
    const accountId = new URLSearchParams(await text(request)).get('address');
    const grant = new provider.Grant({ accountId, clientId: 'scangate' });
    grant.addOIDCScope('openid email');
    await provider.interactionFinished(request, response, {
      login: { accountId },
      consent: { grantId: await grant.save() },
    });
  }
  const serve = provider.callback();
  server.on('request', (request, response) =>
    (request.url.startsWith('/interaction/') ? logIn : serve)(request, response),
  );
  process.send(issuer);
});
