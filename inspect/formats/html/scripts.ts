// What makes a browser run code (a script element, an event handler, or a `javascript:` link), or fetch another page.

import type { TraitName } from '../../../core/contract/vocabulary';
import type { TraitWriter } from '../format';
import { isRemote } from '../links';
import { expandEntities } from '../text/document-type';
import { type Element, type ElementListener, hasAttribute, readElements } from '../text/elements';
import { hasMatch, quickText, readingsOf, type TextFile } from '../text/quick-text';

const WEB_NAMESPACE = /^http:\/\/www\.w3\.org\/(2000\/svg|1999\/xhtml|1998\/Math\/MathML)$/;
/** Browsers keep adding events, so the few words that only look like one are listed instead. */
const HANDLER = /^on(?!(ly|ce|line|set|tology)$)[a-z]{3,}$/;
/** The last four let an SVG's animation set a link. */
const LINK = /^(href|src|action|formaction|data|codebase|background|poster|to|from|by|values)$/;
const REFRESH_DELAY = /^[\d\s.;,]*(url\s*=)?[\s'"]*/i;
const DATA_BLOCK = /^\s*(application\/(ld\+)?json|text\/(plain|template))\s*$/i;
/** Parsers disagree on where these end if an attribute holds their end tag, which can bring the rest of it to life. */
const RAW_TEXT = ['noscript', 'noembed', 'noframes', 'xmp', 'title', 'textarea', 'style'];
const ENDS_RAW_TEXT = new RegExp(`</(${RAW_TEXT.join('|')})\\b[^<]*<`, 'i');
const IN_FRAME =
  /<script|[\s/"']on[a-z]+\s*=|<i?frame|<object|<embed|(java|vb)script:|=\s*["']?[a-z]*&(#|colon|Tab|NewLine)/i;
/** A page without any of these has no script. Padding could hide one between two chunks, so that counts too. */
const SCRIPT_MARKS =
  /[<:]script|[\s"'/]on[a-z]{3,40}(\s*=|\s{16}|[a-z]{9})|&(#|colon|Tab|NewLine)|srcdoc|[<:](i?frame|object|embed)\W|http-equiv|p[\t\r\n]*t[\t\r\n]*:|[pt][\t\r\n]{24}/i;

/** A browser drops control characters and blanks before a URL, and tabs and line breaks within it. */
const isScriptUrl = (url: string) =>
  /^[^!-~]*(java|vb)script:/i.test(url.replace(/[\t\n\r]|&(Tab|NewLine);/g, '').replace('&colon;', ':'));

function runsCode({ name: element, attributes }: Element): boolean {
  const types = attributes.filter(({ name, prefix }) => name === 'type' && !prefix);
  const isData = ({ spelling, value }: Element['attributes'][number]) =>
    spelling === 'type' && DATA_BLOCK.test(value);
  if (element === 'script') return types.length === 0 || !types.every(isData);
  return attributes.some(({ name, prefix, value }) => {
    if (HANDLER.test(name)) return !prefix;
    if (ENDS_RAW_TEXT.test(value)) return true;
    if (name === 'srcdoc') return IN_FRAME.test(value.replace(/[\t\n\r](?!on)/gi, ''));
    if (name === 'content') return /^\s*\d/.test(value) && isScriptUrl(value.replace(REFRESH_DELAY, ''));
    return LINK.test(name) && (name === 'values' ? value.split(';') : [value]).some(isScriptUrl);
  });
}

const isFarUrl = (url: string) => isRemote(url.replace(/[\t\n\r]/g, ''));

/** A frame, a plug-in or a redirection. Pictures, fonts and style sheets are none. */
function fetchesPage(element: Element, hasFarBase: boolean): boolean {
  const has = hasAttribute.bind(null, element);
  const isFar = (url: string) =>
    (hasFarBase || isFarUrl(url)) && !/^\s*((data|about|cid|javascript):|$)/i.test(url);
  if (/^(i?frame|object|embed)$/.test(element.name)) return has('src', isFar) || has('data', isFar);
  return has('http-equiv', /refresh/i) && has('content', (value) => isFar(value.replace(REFRESH_DELAY, '')));
}

/** In XML of another kind, only the elements in a namespace of the web count: a build file has a `script` too. */
export function pageListener(
  found: (trait: TraitName) => void,
  scope: 'everywhere' | 'by namespace',
): ElementListener {
  const webPrefixes = new Set<string>();
  let hasFarBase = false;
  return {
    open(element) {
      for (const { name, prefix, value } of element.attributes)
        if ((prefix || name) === 'xmlns' && WEB_NAMESPACE.test(value)) webPrefixes.add(prefix && name);
      if (element.name === 'svg' || element.name === 'html') webPrefixes.add(element.prefix);
      if (scope !== 'everywhere' && !webPrefixes.has(element.prefix)) return;
      if (runsCode(element)) found('script');
      hasFarBase ||= element.name === 'base' && hasAttribute(element, 'href', isFarUrl);
      if (fetchesPage(element, hasFarBase)) found('external_content');
    },
  };
}

/** Markup that a browser sees where the tokenizer sees a comment or character data. */
function hiddenMarkupListener(found: () => void): ElementListener {
  const opened = new Set<string>();
  return {
    open({ name }) {
      if (RAW_TEXT.includes(name)) opened.add(name);
    },
    close: (name) => void opened.delete(name),
    comment(text) {
      if ([...opened].some((name) => text.toLowerCase().includes(`</${name}`))) found();
    },
    // Outside a drawing it ends at the first `>`.
    cdata(text) {
      if (text.includes('>') && /<[a-z!]/i.test(text.slice(text.indexOf('>')))) found();
    },
  };
}

/** Read as HTML, whatever it looks like. */
export async function traitsAsPage(file: TextFile): Promise<Set<TraitName>> {
  const found = new Set<TraitName>();
  for (const reading of readingsOf(file))
    if (await hasMatch(reading, SCRIPT_MARKS))
      await readElements(quickText(reading), 'browser', [
        pageListener((trait) => found.add(trait), 'everywhere'),
        hiddenMarkupListener(() => found.add('script')),
      ]);
  return found;
}

export async function findDrawingTraits(file: TextFile, traits: TraitWriter): Promise<void> {
  const listener = pageListener(traits.add, 'everywhere');
  for (const reading of readingsOf(file))
    await readElements(expandEntities(quickText(reading), traits), 'xml', [listener]);
}

export async function findPageTraits(file: TextFile, traits: TraitWriter): Promise<void> {
  if (await hasMatch(file, /<\?(php\b|=)/i)) traits.add('script');
  for (const trait of await traitsAsPage(file)) traits.add(trait);
  // In XHTML, and within a drawing or a formula, a `style` or a `title` can hold elements.
  if (await hasMatch(file, /<(svg|math|\?xml|!ENTITY|!ATTLIST)|xmlns/i))
    await findDrawingTraits(file, traits);
}
