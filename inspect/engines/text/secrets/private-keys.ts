// A key is detected by its first few hundred characters, so it is found even where a block of the text ends inside it.
import { type Detector, r, re } from '../detector';

const TYPE = { type: 'PRIVATE_KEY', score: 0.99 };
const NAME = r`(?:[A-Z\d]{2,10} ){0,3}PRIVATE KEY(?: BLOCK)?`;
/** Word processors turn hyphens into dashes. */
const DASHES = r`[\u2013\u2014-]{1,5}`;
/** What parts the lines of a key in a file, a string, source code, XML or a quoted mail. */
const BREAK = r`(?:<br ?/?>|[^A-Za-z\d<])`;
const HEADER = /(?:Proc-Type|DEK-Info): ?[\w,-]+|(?:Version|Comment|Charset|Subject): (?:(?!<br)[^\r\n])*/g;
const BODY = new RegExp(r`^${BREAK}*[A-Za-z\d][A-Za-z\d+/]{31}`);
/** Of a variable, or a row of x. */
const LONG_NAME = /^(?:[a-z]+(?:[A-Z][a-z]+)*[A-Z]?|X+)$/;
const MARKER = re('', `(?:BEGIN|(END)) ${NAME} ?${DASHES}`);
const NEXT_LINE = new RegExp(
  r`${BREAK}{0,40}(?:[A-Za-z\d+/]{16,}=*|[A-Za-z\d+/]+=+|(?<=\S{32}\r?\n)[A-Za-z\d+/]+(?![^\r\n]))`,
  'y',
);

/** Code that reads keys holds their first line too, with no key after it. */
function acceptPem(found: string, text: string, start: number): number {
  const from = start + found.length;
  const head = text.slice(from, from + 440);
  const body = BODY.exec(head.replace(HEADER, (header) => ' '.repeat(header.length)))?.[0];
  if (!body || LONG_NAME.test(body.slice(-32))) return 0;
  MARKER.lastIndex = from;
  if (MARKER.exec(text)?.[1]) return MARKER.lastIndex - start;
  // Its last line is missing, or lies in the next block.
  let end = from + body.length - 32;
  for (NEXT_LINE.lastIndex = end; NEXT_LINE.test(text); ) end = NEXT_LINE.lastIndex;
  return Math.max(end, from + body.length) - start;
}

const BASE64_RUN = /[A-Za-z\d+/]*=*/y;

/** As Kubernetes and CI systems keep a PEM file. */
function acceptEncodedPem(found: string, text: string, start: number): number {
  if (!Buffer.from(found, 'base64').includes('PRIVATE KEY')) return 0;
  BASE64_RUN.lastIndex = start;
  BASE64_RUN.test(text);
  return BASE64_RUN.lastIndex - start;
}

export const PRIVATE_KEYS: Detector[] = [
  {
    ...TYPE,
    pattern: re('', `PRIVATE KEY(?: BLOCK)? ?${DASHES}(?<=(${DASHES} ?BEGIN ${NAME} ?${DASHES}))`),
    accept: acceptPem,
  },
  { ...TYPE, pattern: /LS0tLS1CRUdJTi[A-Za-z\d+/]{100}/g, accept: acceptEncodedPem },
  // PuTTY's.
  {
    ...TYPE,
    pattern:
      /Private-Lines: \d{1,3}(?:\s{1,9}[A-Za-z\d+/=]{32,64})(?:\s{1,9}[A-Za-z\d+/=]{4,64}(?![\w-])){0,200}/g,
  },
  { ...TYPE, pattern: /AGE-SECRET-KEY-1[A-Z\d]{58}/g },
];
