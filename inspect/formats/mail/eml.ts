// One MIME message: a mail, or a web page saved as MHTML. Its bodies and attachments are parts.

import { pipeline } from 'node:stream';
import type { MimeNode, SplitterChunk } from '@zone-eu/mailsplit';
import { UNPACK_LIMITS } from '../../limits';
import { streamRange } from '../byte-ranges';
import type { Format, PartFile } from '../format';
import { ParagraphWriter } from '../paragraph-writer';
import { hasMatch } from '../text/quick-text';
import { endsLinesInCr, headerOffset, startsWithHeader } from './header';

/** A misspelt one of these is decoded by some programs and not by others. Any other name they pass over. */
const UNCERTAIN_ENCODING = /^(?!(base64|quoted-printable)$).*(base|64|quot|print|zip)/;
/** Of two that differ, some programs take the first and some the last. */
const DECIDING_FIELDS = ['content-transfer-encoding', 'content-type'];
/** A header behind a lone carriage return starts a line for some programs only. */
const AFTER_LONE_CR = /\rcontent-(type|transfer-encoding|disposition)[ \t]*:/i;
const STRAY_PART = /^(content-(type|transfer-encoding|disposition)\s*:|begin [0-7]{1,4} |[\w+/]{60,}\r?$)/im;
const NAME_PARAMETER = /name\*?\s*=\s*(?:"([^"]*)|([^;\s]+))/gi;
/** Routing, signatures and ids, which no mail program shows. They are only searched, and without what looks like addresses. */
const HIDDEN_FIELD =
  /^(x-|arc-|content-|list-|received|return-path|delivered-to|dkim-|domainkey-|authentication-|message-id|in-reply-to|references|thread-|mime-version|autocrypt|feedback-id)/;

const NAMES: Record<string, string> = {
  'text/plain': 'body.txt',
  'text/html': 'body.html',
  'message/rfc822': 'message.eml',
};

async function split({ path, head }: PartFile): Promise<AsyncIterable<SplitterChunk>> {
  const { Splitter } = await import('@zone-eu/mailsplit');
  const splitter = new Splitter({ ignoreEmbedded: true, maxChildNodes: UNPACK_LIMITS.members + 2 });
  const isOldMac = endsLinesInCr(head);
  async function* lines() {
    for await (const chunk of streamRange(path, headerOffset(head)))
      yield isOldMac ? Buffer.from(chunk.map((byte) => (byte === 0x0d ? 0x0a : byte))) : chunk;
  }
  return pipeline(lines, splitter, () => {});
}

type Node = Pick<
  MimeNode,
  'contentType' | 'charset' | 'flowed' | 'delSp' | 'filename' | 'disposition' | 'headers'
>;

const declaredType = ({ contentType, charset, flowed, delSp }: Node) =>
  [contentType, flowed && 'format=flowed', delSp && 'delsp=yes', charset && `charset=${charset}`]
    .filter(Boolean)
    .join('; ')
    .slice(0, 200);

const valuesOf = ({ headers }: Node, field: string): string[] =>
  headers
    ? headers.get(field).map((line) =>
        line
          .slice(line.indexOf(':') + 1)
          .replace(/\s+/g, ' ')
          .trim(),
      )
    : [];

/** A text and a picture that are both called for hold the same bytes. Parts and encodings make others. */
function hasTwoReadings(node: Node): boolean {
  const decisive = (value: string) => (/multipart\/|base64|quoted/i.test(value) ? value.toLowerCase() : '');
  const hasTwoBoundaries = valuesOf(node, 'content-type').some((value) =>
    /boundary\s*=.*;\s*boundary\s*=/i.test(value),
  );
  return (
    hasTwoBoundaries || DECIDING_FIELDS.some((field) => new Set(valuesOf(node, field).map(decisive)).size > 1)
  );
}

/** Without the blank line, some programs start the body at the first line that is no field. */
const hasBodyInHeader = (node: Node): boolean =>
  node.headers !== false &&
  valuesOf(node, 'content-transfer-encoding').length > 0 &&
  node.headers.getList().some(({ line }) => /^([\w+/]{60,}|(=[\dA-F]{2}){8}.*)\r?$/m.test(line));

async function namesOf(node: Node): Promise<string[]> {
  const { default: libmime } = await import('libmime');
  return [...valuesOf(node, 'content-type'), ...valuesOf(node, 'content-disposition')].flatMap((value) => {
    const { name = [], filename = [] } = libmime.parseHeaderValue(value).params;
    const repeated = [...value.matchAll(NAME_PARAMETER)].map(([, quoted, bare]) => quoted ?? bare ?? '');
    return [name, filename, repeated].flat().map((each) => libmime.decodeWords(each));
  });
}

/** What has a location is a saved web page. */
const isBody = ({ filename, disposition, headers }: Node) =>
  !filename && disposition !== 'attachment' && (headers === false || !headers.hasHeader('content-location'));

export const mail: Format = {
  identify: async (file) =>
    (await startsWithHeader(file)) ? { type: 'eml', mediaType: 'message/rfc822' } : undefined,
  claims: () => ['pdf'],

  async unpack(file, parts) {
    const chunks = (await split(file))[Symbol.asyncIterator]();
    let next = await chunks.next();
    async function* body() {
      for (next = await chunks.next(); next.value?.type === 'body'; next = await chunks.next())
        yield next.value.value;
    }
    let isDecoded = endsLinesInCr(file.head) || !(await hasMatch(file, AFTER_LONE_CR));
    try {
      while (!next.done) {
        const node = next.value;
        // Where a boundary is not the stated one, the parts stand between the parts.
        if (node.type === 'data') isDecoded &&= !STRAY_PART.test(node.value.toString('latin1'));
        if (node.type === 'node') isDecoded &&= !hasTwoReadings(node) && !hasBodyInHeader(node);
        if (node.type !== 'node' || node.multipart) next = await chunks.next();
        else {
          // RFC 2046: a digest's parts are mails, unless they say otherwise.
          const isInDigest = node.parentNode && node.parentNode.multipart === 'digest';
          if (isInDigest && valuesOf(node, 'content-type').length === 0) node.contentType = 'message/rfc822';
          const name =
            node.filename ||
            (Object.hasOwn(NAMES, node.contentType || '') ? NAMES[node.contentType || ''] : 'attachment');
          // Mail programs go by the first word, as in "base64;".
          node.encoding =
            /[\w-]*/.exec(String(node.encoding || '').replaceAll('"', ''))?.[0].replace('-bit', 'bit') ?? '';
          isDecoded &&= !UNCERTAIN_ENCODING.test(node.encoding);
          const bytes = pipeline(body, node.getDecoder(), () => {});
          await parts.add(name, bytes, {
            declaredType: declaredType(node),
            origin: isBody(node) ? 'body' : undefined,
          });
          parts.alsoNamed(name, await namesOf(node));
        }
      }
    } finally {
      await chunks.return?.();
    }
    if (!isDecoded) throw new Error('The mail may hold parts that were not decoded.');
  },

  /** The headers that people see, and whatever stands between the parts. */
  async readText(file, text) {
    const { default: libmime } = await import('libmime');
    const lines = new ParagraphWriter(text);
    for await (const chunk of await split(file)) {
      if (chunk.type === 'data')
        lines.paragraph(
          chunk.value
            .toString()
            .replace(/^--\S.*$/gm, '')
            .trim(),
        );
      if (chunk.type !== 'node' || !chunk.headers) continue;
      for (const { key, line } of chunk.headers.getList()) {
        const unfolded = Buffer.from(line, 'latin1')
          .toString()
          .replace(/\r?\n[ \t]+/g, ' ');
        const decoded = libmime.decodeWords(unfolded);
        if (chunk.root && !HIDDEN_FIELD.test(key)) lines.paragraph(decoded);
        else text.search(`${decoded.replaceAll('@', ' ')}\n`);
      }
    }
  },
};
