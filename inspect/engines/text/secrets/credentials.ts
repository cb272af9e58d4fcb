// Passwords, authorization headers and session cookies, which only their place gives away.
import type { SecretType } from '../../../../core/contract/vocabulary';
import { type Detector, detect, type PiiMatch, r, re } from '../detector';

const QUOTE = `["'\`]`;
/** How a HAR, a form or a manifest pairs a name with its value. */
const VALUE_FIELD = r`${QUOTE}?\s{0,40},?\s{0,40}${QUOTE}?value${QUOTE}?\s?[:=]\s{0,4}`;
const PASSWORD_WORD = r`pass(?:word|wd|phrase|wort|code)|pass(?<=[_.-]pass)|pwd(?<=[\w;]pwd|[;&?]pwd)|kennwort|contraseña|mot de passe|wachtwoord|senha(?<!\wsenha)`;

/** What stands where a value should, or says that there is none. */
const PLACEHOLDER = new RegExp(
  [
    r`^[$%#]?[<{[(%]|^\$[A-Za-z_]\w*$|^\$\d$|^%\w+%?$|\$\{|\{\{|\.\.\.|…`,
    r`^(.)\1*$|[x*•#]{4}`,
    'change.?(?:me|it|this)|replace|redacted|placeholder|example|sample|dummy|your|insert|todo|fixme|hidden|masked|removed|filtered',
    r`^(?:(?:my|the|a|some|new|old|user|db|test|admin|root|top|super|not)[ _.-]?){0,3}(?:pass(?:word|wd|phrase)?|pwd|secret|token|key|value|test|foo|bar|foobar|baz)(?:[ _-]?here)?$`,
    r`^(?:u?int|float|bytes|base|utf)\d+[a-z]*$|^0x[\da-f]+$`,
    r`^(?:none|null|nil|undefined|empty|unset|true|false|yes|no|off|required|optional|prompt|disabled|enabled|default|same|unknown|text|string|str|bytes?|bool(?:ean)?|number|object|any|char|varchar)$`,
  ].join('|'),
  'i',
);
export const isPlaceholder = (value: string): boolean => PLACEHOLDER.test(value);

/** A translation of the word, a message about it, a constant's name or a path. */
const ABOUT_PASSWORD =
  /^\D*(?:passw|pwd|passphr|kennwort|contrase|mot de passe|wachtwoord|senha|has[łl]o|пароль|密码|パスワード)\D*$|^[A-Z]+(?:_[A-Z\d]+)+$|^[~.]*\/[\w./-]*$/i;
/** A call, an index, a member, or a name in a program's own style. */
const CODE =
  /[([{]|^[&*@!$]\w+$|^[A-Za-z_$][\w$]*(?:(?:\.|->|::)[A-Za-z_$][\w$]*)+$|^_*[A-Za-z][a-z]*(?:_[A-Za-z]+|[A-Z][a-z]+)+\d?$|^[a-z]+\d$/;
const hasMix = (value: string) => /[A-Za-z]/.test(value) && /[\d!#$%^&*?@+]/.test(value.slice(1));

const isPassword = (value: string) =>
  value.length >= 4 && !isPlaceholder(value) && !ABOUT_PASSWORD.test(value);

const credential = (
  type: SecretType,
  pattern: RegExp,
  isOne: (found: string, text: string, start: number) => boolean,
): Detector => ({
  type,
  score: 0.9,
  pattern,
  accept: (found, text, start) => (isOne(found, text, start) ? found.length : 0),
});

/** Without quotes, a word after a password's name is mostly a variable, a type or the start of a sentence. */
function isBarePassword(value: string, text: string, start: number): boolean {
  const [before, after] = [
    text.slice(Math.max(0, start - 80), start),
    text.slice(start + value.length, start + value.length + 8),
  ];
  const endsLine = /^[ \t]*(?:[\r\n#]|$)/.test(after);
  const isSetting =
    /(?:\b[A-Z][A-Z\d_]*|[?&;]\s?[\w[\].-]+|\s--[\w-]+|(?:^|\n)[\w.-]+)=$/.test(before) &&
    !/^[,)]/.test(after);
  if (!isPassword(value)) return false;
  if (/^[\w.]+[([]/.test(value)) return false;
  if (isSetting) return true;
  if (CODE.test(value) && !(hasMix(value) && /\d\d|[!#%^]/.test(value))) return false;
  const isLoneWord = endsLine && /(?:^|\n)[ \t-]*[\w.-]+: $/.test(before) && /^[a-z]{6,}$/.test(value);
  return (
    isLoneWord ||
    (value.length >= 6 && hasMix(value)) ||
    (/^\d{4,}$/.test(value) && endsLine && before.endsWith(': '))
  );
}

const isQuotedPassword = (value: string) =>
  isPassword(value) &&
  (!value.includes(' ') || /^[a-z]+(?: [a-z]+){3,5}$/.test(value) || /^\S+ \S*\d\S*$/.test(value)) &&
  !/^[,+:)\s]/.test(value);

const isToken = (value: string) => /\d/.test(value) && !isPlaceholder(value);
const isBasic = (value: string) => /^[ -9;-~]+:[ -~]+$/.test(Buffer.from(value, 'base64').toString('latin1'));

const TOKEN = r`[\w.~+/=:%|!-]`;
const IS = r`${QUOTE}?\]?(?:${VALUE_FIELD}|[ \t]{0,20}(?::=|=>|[:=,])[ \t]{0,20})`;
const NAMED = r`(?:${PASSWORD_WORD})`;
const SESSION_NAME = r`[\w.-]{0,40}(?:sess(?:ion)?(?:[_.-]?(?:id|token|key))?|sid|auth(?:[_.-]?token)?|access_token|remember[\w-]{0,50}|logged_in_\w{32}|jwt|aspxauth|aspnetcore\.[\w.]{1,30})`;
const KNOWN_SESSIONS = r`PHPSESSID|JSESSIONID|ASP\.NET_SessionId|connect\.sid|laravel_session|sessionid|session-token`;
const COOKIE_VALUE = r`([\w.~+/=:%|!-]{16,400})`;

/** A match is as long as its token, though a pattern reaches only its start. */
const MORE = re('y', `${TOKEN}*`);
const whole = ({ accept, ...rest }: Detector): Detector => ({
  ...rest,
  accept(found, text, start) {
    MORE.lastIndex = start;
    return accept?.(found, text, start) ? (MORE.exec(text)?.[0].length ?? 0) : 0;
  },
});

const PASSWORDS: Detector[] = [
  ...['"', "'", '`'].map((quote) =>
    credential(
      'PASSWORD',
      re(
        'i',
        r`${NAMED}${QUOTE}?\]?(?:${VALUE_FIELD}|[ \t]{0,20}(?::=|=>|[:=]| is)[ \t]{0,20})${quote}([^${quote}\r\n]{4,200})(?=${quote})`,
      ),
      isQuotedPassword,
    ),
  ),
  credential('PASSWORD', re('i', r`${NAMED}>([^<\r\n]{4,200})(?=</)`), isQuotedPassword),
  // In a query or a connection string the next field ends it, and elsewhere only a blank does.
  credential(
    'PASSWORD',
    re(
      'i',
      r`${NAMED}\]?(?:\s{1,40}value: |[ \t]{0,20}[:=][ \t]{0,20}| is:? )((?:(?![&;][\w .-]{1,30}=|[.,;)]+(?:\s|$))[^\s"'${'`'}<>]){4,200})`,
    ),
    isBarePassword,
  ),
];

const IN_URL = credential(
  'PASSWORD',
  /:\/\/[^\s:/@"'<>]{0,100}:([^\s/"'<>]{3,200})(?=@[\w[][\w.:[\]-]*(?![\w.:@-]))/g,
  (value) => !isPlaceholder(value) && !ABOUT_PASSWORD.test(value),
);

const AUTHORIZATION = [
  whole(
    credential(
      'AUTHORIZATION_HEADER',
      re('i', r`authorization${IS}${QUOTE}?basic ([A-Za-z\d+/]{8,400}=*)`),
      isBasic,
    ),
  ),
  whole(
    credential(
      'AUTHORIZATION_HEADER',
      re(
        'i',
        r`authorization${IS}${QUOTE}?(?:(?:bearer|token|bot|api-?key|key|negotiate|ntlm|oauth|ssws) |(?=${TOKEN}{24}))(${TOKEN}{12,400})`,
      ),
      isToken,
    ),
  ),
];

const NOT_CSRF = '(?<![cx]srf[\\w-]{0,20})';
const COOKIES = [
  credential(
    'SESSION_COOKIE',
    re('i', r`(?:${KNOWN_SESSIONS})(?<![?&][\w.-]{1,20})(?:=|\t|${VALUE_FIELD}${QUOTE})${COOKIE_VALUE}`),
    isToken,
  ),
  credential(
    'SESSION_COOKIE',
    re('i', r`=(?<=[\s;"']${SESSION_NAME}${NOT_CSRF}=)(?<=cookie${IS}[^\r\n]{0,400})${COOKIE_VALUE}`),
    isToken,
  ),
  credential(
    'SESSION_COOKIE',
    re('i', r`"name": ?"${SESSION_NAME}${NOT_CSRF}"(?<=cookies"[^]{0,500})${VALUE_FIELD}"${COOKIE_VALUE}`),
    isToken,
  ),
].map(whole);

/** Each kind is searched for only in a text that has its word, which is quick to tell. */
const KINDS: [word: RegExp, detectors: Detector[]][] = [
  [/pass(?:w|ph|code|(?<=[_.-]pass))|pwd|kennwort|contraseña|de passe|wachtwoord|senha/i, PASSWORDS],
  [/:\/\/[^\s/]{0,300}@/, [IN_URL]],
  [/authorization/i, AUTHORIZATION],
  [/cookie|sessi?(?:on)?[_-]?(?:id|token)|connect\.sid|l_session/i, COOKIES],
];

export const CREDENTIAL_TYPES = ['PASSWORD', 'AUTHORIZATION_HEADER', 'SESSION_COOKIE'];

export const findCredentials = (text: string): PiiMatch[] =>
  detect(
    KINDS.flatMap(([word, detectors]) => (word.test(text) ? detectors : [])),
    text,
  );

/** In a table, under the heading. */
export const isPasswordCell = (cell: string): boolean =>
  isPassword(cell) && !/\s|^\$2[aby]\$|^\$argon|^[\da-f]{32,}$/.test(cell);
