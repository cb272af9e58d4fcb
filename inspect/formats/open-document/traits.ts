import type { TraitWriter } from '../format';
import { callsDde, isRemote } from '../links';
import { type Element, type ElementListener, hasAttribute } from '../text/elements';

/** XML without any of these has no trait. */
export const TRAIT_MARKS =
  /<!DOCTYPE|dde|module|source|object|template|floating-frame|applet|database|script|webservice|macro|execute|file-entry|&#/i;
/** A library's list of modules is there even when it is empty. */
export const MACRO_MEMBER = /(^|\/)(Basic\/(?!(.*\/)?script-l[bc]\.xml$)|Scripts\/)/i;

const ROOTS = /^(document(-content|-styles|-meta)?|manifest)$/;
const LINKS =
  /^(object|object-ole|section-source|table-source|cell-range-source|floating-frame|applet|connection-resource|file-based-database|database-description)$/;
/** A chart or a formula lies in a folder of its own too, and is the document's own content. */
const EMBEDDED_TYPE = /^application\/vnd\.oasis\.opendocument\.(text|spreadsheet|presentation|graphics)/;

const leavesPackage = (target: string) => /^\s*([a-z][\w+.-]*:|[\\/]|\.\.)/i.test(target);

function readElement(element: Element, traits: TraitWriter): void {
  const { name } = element;
  const has = hasAttribute.bind(null, element);
  const isMacroCall = has('href', /^\s*(vnd\.sun\.star\.script|macro):/i) || has('macro-name', /./);
  if (name === 'source-code' || isMacroCall) traits.add('macro');
  if (/^dde-(source|connection-decl|link)$/.test(name) || has('formula', callsDde)) traits.add('auto_action');
  if (/^event(-listener)?$/.test(name) && has('action', /^\s*execute/i)) traits.add('auto_action');
  // A field that becomes a page's script when the document is saved for the web.
  if (name === 'script' && element.prefix === 'text') traits.add('script');
  if (has('formula', /\bWEBSERVICE\s*\(/i)) traits.add('external_content');
  if (LINKS.test(name) ? has('href', leavesPackage) : name === 'template' && has('href', isRemote))
    traits.add('external_content');
  const isDocument = name === 'file-entry' && has('full-path', /.\/$/) && has('media-type', EMBEDDED_TYPE);
  if (isDocument || (name === 'object-ole' && !has('href', /./))) traits.add('embedded_file');
}

/** For a member of the zip, or a flat document. Its names are common words, so other XML is passed over. */
export function openDocumentListener(traits: TraitWriter): ElementListener {
  let isDocument = false;
  return {
    open(element) {
      isDocument ||= ROOTS.test(element.name);
      if (element.name === 'module' && hasAttribute(element, 'language', /basic/i)) traits.add('macro');
      if (isDocument) readElement(element, traits);
    },
  };
}
