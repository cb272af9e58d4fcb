import type { Format } from '../format';
import { unpackDataUrls } from '../html/data-urls';
import { magicOf, textStartOf } from '../sniff';
import { decodeFile } from './decode';
import { hasMatch, mayInclude } from './quick-text';
import { findTextTraits } from './traits';

const EMBEDDED_DATA = /data:[a-z;,]|:bin(ary)?-?data/i;

/** Text of any kind: CSV, JSON, logs and source, and XML, which keeps data in attributes too. */
export const plainText: Format = {
  async identify({ head, declaredType }) {
    const isDeclared = /^text\//.test(declaredType ?? '') && !head.includes(0) && !(await magicOf(head));
    return isDeclared || (await textStartOf(head)) !== undefined
      ? { type: 'text', mediaType: 'text/plain' }
      : undefined;
  },

  /** A browser shows a page that starts with words, and an office program a document that is one XML file. */
  async unpack(file, parts) {
    if (mayInclude(file, '<') && (await hasMatch(file, EMBEDDED_DATA)))
      await unpackDataUrls(decodeFile(file), 'html', parts);
  },

  findTraits: findTextTraits,

  async readText(file, text) {
    for await (const chunk of decodeFile(file)) text.write(chunk);
  },
};
