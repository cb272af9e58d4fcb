// Tokens that say whose they are, by a prefix or a marker. A few that do not are detected by the name before them.
import type { SecretType } from '../../../../core/contract/vocabulary';
import { type Detector, r, re } from '../detector';

const ALNUM = r`[A-Za-z\d]`;
const BASE64 = r`[A-Za-z\d+/]`;
const URL_SAFE = r`[\w-]`;
const HEX = r`[a-f\d]`;
const START = `(?<!${ALNUM})`;
const END = `(?!${ALNUM})`;
const IS = r`[\s"':=>]{1,12}`;

/** Manuals write ghp_xxxx…, which is nobody's token. */
export const FILLER = /[xX0]{16}=*$/;

function detector(type: SecretType, pattern: RegExp, isToken?: (found: string) => boolean): Detector {
  const accept = (found: string) => (FILLER.test(found) || isToken?.(found) === false ? 0 : found.length);
  return { type, score: 0.99, pattern, accept };
}

/** `tail` has one of the characters that prose has few of, and the search starts there. `head` comes before it. */
const token = (type: SecretType, head: string, tail: string, isToken?: (found: string) => boolean) =>
  detector(type, re('', `${tail}${END}(?<=${START}(${head}${tail}))`), isToken);

const prefixed = (type: SecretType, prefix: string, body: string, isToken?: (found: string) => boolean) =>
  detector(type, re('', `(?:${prefix})(?<=${START}(?:${prefix}))${body}${END}`), isToken);

const named = (type: SecretType, name: string, value: string) =>
  detector(type, re('i', `${name}${IS}(${value})${END}`));

/** Words joined by hyphens or underscores, as in a name of a style or a variable, are all in one case. */
const isMixed = (found: string) => /[A-Z]/.test(found) && /[a-z]/.test(found.slice(-20));
const beginsWithUserId = (found: string) =>
  /^\d{17}/.test(Buffer.from(found.slice(0, 24), 'base64').toString());

const MORE_OF_TOKEN = /[\w.+/=-]*/y;

/** These can be longer than a pattern may reach, so they are detected by their start. */
const long = ({ accept, ...rest }: Detector): Detector => ({
  ...rest,
  accept(found, text, start) {
    if (!accept?.(found, text, start)) return 0;
    MORE_OF_TOKEN.lastIndex = start;
    return (MORE_OF_TOKEN.exec(text)?.[0] ?? '').length - Number(text[MORE_OF_TOKEN.lastIndex - 1] === '.');
  },
});
const starting = (type: SecretType, prefix: string, body: string) =>
  long(detector(type, re('', `(?:${prefix})(?<=${START}(?:${prefix}))${body}`)));

export const TOKENS: Detector[] = [
  prefixed('GOOGLE_API_KEY', 'AIza', `${URL_SAFE}{35}`),
  prefixed('GOOGLE_OAUTH_TOKEN', 'GOCSPX-', `${URL_SAFE}{28}`),
  starting('GOOGLE_OAUTH_TOKEN', r`ya29\.`, r`[\w.-]{40}`),
  detector('AZURE_KEY', re('', `Key=(?<=(?:Account|Access)Key=)(${BASE64}{43}=|${BASE64}{86}==)`)),
  // A client secret of Entra ID, and the keys that carry Microsoft's signature.
  token('AZURE_KEY', r`[\w~.-]{3}\d`, r`Q~(?<=\dQ~)[\w~.-]{31,34}`),
  token('AZURE_KEY', `${ALNUM}{52}`, `JQQJ99${ALNUM}{26}`),
  prefixed('DIGITALOCEAN_TOKEN', 'do[opr]_v1_', `${HEX}{64}`),

  starting('BEDROCK_KEY', 'ABSK', `${BASE64}{100}`),
  starting('BEDROCK_KEY', 'bedrock-api-key-', `YmVkcm9jay5hbWF6b25hd3MuY29t${BASE64}{60}`),
  starting('SENTRY_TOKEN', 'sntrys_', r`eyJ${BASE64}{40}`),
  prefixed('SENTRY_TOKEN', 'sntry[uai]_', `${HEX}{64}`),
  starting('GITHUB_TOKEN', 'ghs_', r`${ALNUM}{1,30}_[\w.-]{36}`),
  prefixed('GITHUB_TOKEN', 'gh[oprsu]_', `${ALNUM}{36,251}`),
  prefixed('GITHUB_TOKEN', 'github_pat_', r`\w{70,244}`),
  prefixed(
    'GITLAB_TOKEN',
    'gl(?:pat|dt|rt|ptt|cbt|ft|ffct|oas|soat|imt|agent)-',
    r`${URL_SAFE}{20,300}(?:(?:\.[a-z\d]{2})?\.[a-z\d]{9})?`,
  ),
  starting('ATLASSIAN_TOKEN', 'AT[AC]TT3', `${URL_SAFE}{100}`),
  prefixed('NPM_TOKEN', 'npm_', `${ALNUM}{36}`),
  starting('PYPI_TOKEN', 'pypi-AgE', `${URL_SAFE}{50}`),
  prefixed('DOCKER_TOKEN', 'dckr_[op]at_', `${URL_SAFE}{27,40}`),

  prefixed('STRIPE_KEY', '[rs]k_(?:live|test)_', `${ALNUM}{24,247}`),
  prefixed('SQUARE_TOKEN', 'sq0(?:atp|csp)-', `${URL_SAFE}{22,43}`),
  prefixed('BRAINTREE_TOKEN', r`access_token\$production\$`, r`${ALNUM}{16}\$${HEX}{32}`),
  prefixed('SHOPIFY_TOKEN', 'shp(?:at|ca|pa|ss)_', r`[a-fA-F\d]{32}`),
  prefixed('WEBHOOK_SECRET', 'whsec_', `${BASE64}{32,88}={0,2}`),

  prefixed('SLACK_TOKEN', 'xox[abceprs]-|xapp-', r`\d[A-Za-z\d-]{23,250}`),
  prefixed(
    'SLACK_TOKEN',
    r`hooks\.slack\.com/`,
    r`(?:services|workflows|triggers)/[A-Z\d/]{16,60}/${ALNUM}{16,64}`,
  ),
  token('DISCORD_TOKEN', `[MNO]${ALNUM}{22,27}`, r`\.${URL_SAFE}{6}\.${URL_SAFE}{27,40}`, beginsWithUserId),
  detector(
    'DISCORD_TOKEN',
    re('', r`discord(?:app)?\.com/api/(?:v\d\d?/)?webhooks/\d{17,20}/${URL_SAFE}{60,90}`),
  ),
  token('TELEGRAM_TOKEN', r`(?:bot)?\d{8,12}`, `:A${URL_SAFE}{34}`, isMixed),
  prefixed('TWILIO_KEY', 'SK', `${HEX}{32}`),
  prefixed('SENDGRID_KEY', r`SG\.`, r`${URL_SAFE}{22}\.${URL_SAFE}{43}`),
  token('MAILCHIMP_KEY', `${HEX}{32}`, r`-us\d\d?`),

  prefixed('ANTHROPIC_KEY', 'sk-ant-', r`[a-z]{3,5}\d\d-${URL_SAFE}{80,120}`),
  prefixed(
    'OPENAI_KEY',
    'sk-',
    `(?:(?:proj|svcacct|admin)-${URL_SAFE}{40,200}|${ALNUM}{20}T3BlbkFJ${ALNUM}{20})`,
    isMixed,
  ),
  prefixed('HUGGING_FACE_TOKEN', 'hf_', `${ALNUM}{34}`, isMixed),
  prefixed('SCANGATE_KEY', 'sg_live_', `${ALNUM}{28}`),
  starting('JSON_WEB_TOKEN', 'eyJ', r`${ALNUM}${URL_SAFE}{12,400}\.eyJ${URL_SAFE}{8}`),
];

/** The name may stand some way before the token. */
export const NAMED_TOKENS: Detector[] = [
  long(detector('AWS_SESSION_TOKEN', re('i', `session_?token${IS}(${BASE64}{100})`))),
  named('TWILIO_KEY', r`twilio[\w .-]{0,16}(?:token|secret)`, `${ALNUM}{32}`),
  named('MAILGUN_KEY', r`mailgun[\w .-]{0,16}key`, `key-${HEX}{32}|${HEX}{32}-${HEX}{8}-${HEX}{8}`),
];
