// Put together at run time, so that no scanner takes this repository for leaking.
import { createHash, generateKeyPairSync } from 'node:crypto';

const bytes = (length) =>
  createHash('shake256', { outputLength: 2 * length })
    .update(`${length}`)
    .digest();
const base64 = (length) => bytes(length).toString('base64').slice(0, length);
const alnum = (length) => bytes(length).toString('base64').replace(/\W/g, '').slice(0, length);
const urlSafe = (length) => `${alnum(length - 6)}-a_${alnum(3)}`;
const hex = (length) => bytes(length).toString('hex').slice(0, length);
const encoded = (text) => Buffer.from(text).toString('base64url');

/** A type, a token, and what must come before it. */
export const TOKENS = [
  ['ANTHROPIC_KEY', `sk-ant-api03-${urlSafe(95)}`],
  ['ATLASSIAN_TOKEN', `ATATT3${urlSafe(177)}=${hex(8)}`],
  ['AWS_SESSION_TOKEN', `${base64(899)}=`, 'aws_session_token = '],
  ['AZURE_KEY', `${base64(86)}==`, 'AccountName=files;AccountKey='],
  ['AZURE_KEY', `${base64(43)}=`, 'SharedAccessKey='],
  ['AZURE_KEY', `abc8Q~${urlSafe(34)}`],
  ['AZURE_KEY', `${alnum(52)}JQQJ99${alnum(26)}`],
  ['BEDROCK_KEY', `ABSK${base64(127)}=`],
  ['BEDROCK_KEY', `bedrock-api-key-${encoded('bedrock.amazonaws.com')}${base64(900)}`],
  ['SENTRY_TOKEN', `sntrys_eyJ${base64(120)}_${base64(43)}`],
  ['SENTRY_TOKEN', `sntryu_${hex(64)}`],
  ['SLACK_TOKEN', `xoxc-1234567890-1234567890-1234567890-${hex(64)}`],
  ['GITLAB_TOKEN', `glffct-${urlSafe(20)}`],
  ['GITHUB_TOKEN', `ghs_123456_eyJ${alnum(30)}.eyJ${urlSafe(380)}.${urlSafe(86)}`],
  ['BRAINTREE_TOKEN', `access_token$production$${hex(16)}$${hex(32)}`],
  ['DIGITALOCEAN_TOKEN', `dop_v1_${hex(64)}`],
  ['DISCORD_TOKEN', `${encoded('123456789012345678')}.${alnum(6)}.${urlSafe(38)}`],
  ['DISCORD_TOKEN', `discord.com/api/webhooks/123456789012345678/${urlSafe(68)}`, 'https://'],
  ['DOCKER_TOKEN', `dckr_pat_${urlSafe(27)}`],
  ['GITHUB_TOKEN', `ghp_${alnum(36)}`],
  ['GITHUB_TOKEN', `github_pat_${alnum(22)}_${alnum(59)}`],
  ['GITLAB_TOKEN', `glpat-${urlSafe(20)}`],
  ['GITLAB_TOKEN', `glpat-${urlSafe(40)}.01.${hex(9)}`],
  ['GOOGLE_API_KEY', `AIza${urlSafe(35)}`],
  ['GOOGLE_OAUTH_TOKEN', `GOCSPX-${urlSafe(28)}`],
  ['GOOGLE_OAUTH_TOKEN', `ya29.${urlSafe(200)}`],
  ['HUGGING_FACE_TOKEN', `hf_${alnum(34)}`],
  ['JSON_WEB_TOKEN', `${encoded('{"alg":"HS256"}')}.${encoded(`{"sub":"${alnum(3000)}"}`)}.${urlSafe(43)}`],
  ['MAILCHIMP_KEY', `${hex(32)}-us12`],
  ['MAILGUN_KEY', `key-${hex(32)}`, 'MAILGUN_API_KEY='],
  ['NPM_TOKEN', `npm_${alnum(36)}`],
  ['OPENAI_KEY', `sk-proj-${urlSafe(156)}`],
  ['OPENAI_KEY', `sk-${alnum(20)}T3BlbkFJ${alnum(20)}`],
  ['PRIVATE_KEY', `AGE-SECRET-KEY-1${alnum(58).toUpperCase()}`],
  ['PRIVATE_KEY', `Private-Lines: 2\r\n${base64(64)}\r\n${base64(20)}`],
  ['PYPI_TOKEN', `pypi-AgE${urlSafe(170)}`],
  ['SCANGATE_KEY', `sg_live_${alnum(28)}`],
  ['SENDGRID_KEY', `SG.${urlSafe(22)}.${urlSafe(43)}`],
  ['SHOPIFY_TOKEN', `shpat_${hex(32)}`],
  ['SLACK_TOKEN', `xoxb-${'1234567890123-'.repeat(2)}${alnum(24)}`],
  ['SLACK_TOKEN', `xapp-1-A0123456789-1234567890123-${hex(64)}`],
  ['SLACK_TOKEN', `hooks.slack.com/services/T01234567/B0123456789/${alnum(24)}`, 'https://'],
  ['SQUARE_TOKEN', `sq0atp-${urlSafe(22)}`],
  ['STRIPE_KEY', `sk_live_${alnum(24)}`],
  ['STRIPE_KEY', `rk_test_${alnum(99)}`],
  ['TELEGRAM_TOKEN', `1234567890:AA${urlSafe(33)}`],
  ['TWILIO_KEY', `SK${hex(32)}`],
  ['TWILIO_KEY', hex(32), 'TWILIO_AUTH_TOKEN="'],
  ['WEBHOOK_SECRET', `whsec_${alnum(32)}`],
];

export const tokenOf = (type) => TOKENS.find(([each]) => each === type)[1];

export const pemKey = (algorithm, options = {}, encoding = {}) =>
  generateKeyPairSync(algorithm, options)
    .privateKey.export({ type: 'pkcs8', format: 'pem', ...encoding })
    .trim();

/** A block of any name and length, around bytes that are no key. */
export const armoured = (name, length, headers = '') =>
  `-----BEGIN ${name}-----\n${headers}${base64(length).replace(/.{64}/g, '$&\n').trim()}\n-----END ${name}-----`;
