import type { Format } from '../format';
import { markupStartOf, textStartOf } from '../sniff';
import { decodeFile } from '../text/decode';
import { unpackDataUrls } from './data-urls';
import { readWebPage } from './page-text';
import { findPageTraits } from './scripts';

const FRAGMENT_ROOTS =
  /^(head|body|title|meta|link|script|style|iframe|img|div|span|table|h[1-6]|p|a|b|br|ul|ol|font|section|main|nav|center|figure|blockquote|pre|strong|em)$/;

export const html: Format = {
  async identify({ head, declaredType }) {
    const { prolog, root } = await markupStartOf(head);
    const isHtml =
      root === 'html' ||
      /<!doctype\s+html/i.test(prolog) ||
      (FRAGMENT_ROOTS.test(root) && !/<\?xml|<!ENTITY/.test(prolog)) ||
      // A mail's HTML body may start with words.
      (/^text\/html/.test(declaredType ?? '') &&
        /<\/?[a-z]+[\s/>]|&#?\w+;/i.test((await textStartOf(head)) ?? ''));
    return isHtml ? { type: 'html', mediaType: 'text/html', traits: ['html'] } : undefined;
  },
  unpack: (file, parts) => unpackDataUrls(decodeFile(file), 'html', parts),
  findTraits: findPageTraits,
  readText: (file, text) => readWebPage(decodeFile(file), 'html', text),
};
