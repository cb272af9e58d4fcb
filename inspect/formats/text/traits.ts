// Plain text can be a table, any XML, or a web page that starts with words.
import { KB } from '../../../core/contract/limits';
import { includesAny } from '../byte-ranges';
import type { PartFile, TraitWriter } from '../format';
import { pageListener, traitsAsPage } from '../html/scripts';
import { callsDde } from '../links';
import { officeXmlListener } from '../ooxml/xml-traits';
import { openDocumentListener } from '../open-document/traits';
import { textStartOf } from '../sniff';
import { expandEntities } from './document-type';
import { readElements } from './elements';
import { FORMULA_MARK, hasFormula, isTable } from './formulas';
import { hasMatch, mayInclude, quickText, readingsOf } from './quick-text';

/** SYLK, whose options can make it a sheet of Excel 4 macros. */
const MACRO_SHEET = /^ID;P.*^O;(\w*;)*E/ms;
/** "ActiveMime" in base64. Word opens a web archive that does not start as one. */
const WRAPPED_MACROS = '\nQWN0aXZlTWltZQ';
/** What a system launches: shortcuts of Windows and Linux, changes to the registry, and Java's and Windows' installers. */
const LAUNCHER =
  /^(\s*[#;].*\n)*\s*(\[(Desktop Entry|InternetShortcut|autorun)\]|REGEDIT4\s|Windows Registry Editor Version|(<\?xml.*\?>\s*)?<jnlp\s)/i;
/** A browser runs the XSLT that such a file holds, which can write a script. */
const OWN_TRANSFORM = /^\s*(<\?xml\s[^>]*>\s*)?<\?xml-stylesheet\s[^>]*href\s*=\s*["']#/;
const WEB_QUERY = /^WEB\s+1\s+\S+:/;
/** XML without any of these has no trait, and is not parsed. */
const XML_MARKS =
  /[<:](svg|html|document|manifest|module|wordDocument|Workbook|Relationship|macrosheet|instrText|fldSimple|ddeLink|oleLink|f[\s>])|<!DOCTYPE|&#|ppaction|w3\.org\/(2000\/svg|1999\/xhtml|1998\/Math)/;

export async function findTextTraits(file: PartFile, traits: TraitWriter): Promise<void> {
  const start = (await textStartOf(file.head)) ?? file.head.toString('latin1');
  if (MACRO_SHEET.test(start) || includesAny(file.path, [WRAPPED_MACROS])) traits.add('macro');
  if (LAUNCHER.test(start.slice(0, KB))) traits.add('script');
  if (OWN_TRANSFORM.test(start)) traits.add('script');
  if (WEB_QUERY.test(start)) traits.add('external_content');
  if (start.startsWith('ID;P') && callsDde(start)) traits.add('auto_action');

  const mayHaveFormula = /^([=@+-]|"?sep=)/i.test(start) || (await hasMatch(file, FORMULA_MARK));
  if (mayHaveFormula && (await hasFormula(file, start))) {
    if (isTable(start) || /^text\/(csv|tab-)/.test(file.declaredType ?? '')) traits.add('formula');
    else traits.addDormant('formula');
  }

  if (!mayInclude(file, '<')) return;
  for (const reading of /^\s*(<|$)/.test(start) ? readingsOf(file) : [])
    if (await hasMatch(reading, XML_MARKS))
      await readElements(expandEntities(quickText(reading), traits), 'xml', [
        pageListener(traits.add, 'by namespace'),
        officeXmlListener(traits),
        openDocumentListener(traits),
      ]);
  for (const trait of await traitsAsPage(file)) {
    traits.addDormant(trait);
    // A browser that is given no type takes a comment for the start of a page.
    if (trait === 'script' && /^\s*<!--/.test(start))
      for (const name of ['html', 'script'] as const) traits.add(name);
  }
}
