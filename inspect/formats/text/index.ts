import type { Format } from '../format';
import { unpackDataUrls } from '../html/data-urls';
import { INLINE, readWebPage } from '../html/page-text';
import { readOfficeXml } from '../ooxml/xml-text';
import { readOpenDocumentXml } from '../open-document';
import { searchOnly } from '../paragraph-writer';
import { magicOf, markupStartOf, textStartOf } from '../sniff';
import { decodeFile } from './decode';
import { hasMatch, mayInclude } from './quick-text';
import { findTextTraits } from './traits';
import { unfolded } from './unfold';

const EMBEDDED_DATA = /data:[a-z;,]|:bin(ary)?-?data/i;

const CUTS_WORDS = new RegExp(`&#|&nbsp|\\w<[!?]|<text:s\\b|</(\\w+:)?(t|${[...INLINE].join('|')})>`, 'i');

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
    for await (const chunk of await unfolded(file)) text.write(chunk);
    if (!mayInclude(file, '<') || !(await hasMatch(file, CUTS_WORDS))) return;
    // Under another name it is shown as a page or a document, where references and pieces make other words.
    const { root } = await markupStartOf(file.head);
    const [chunks, out] = [decodeFile(file), searchOnly(text)];
    if (/^(worddocument|package)$/.test(root)) await readOfficeXml(chunks, out);
    else if (root === 'document') await readOpenDocumentXml(chunks, out);
    else await readWebPage(chunks, 'html', out);
  },
};
