// Traits in Office's XML: the members of a package, and Word 2003 XML and flat Open XML, which are one file.
import type { TraitWriter } from '../format';
import { callsDde, isRemote } from '../links';
import { type Element, type ElementListener, hasAttribute } from '../text/elements';
import { fieldListeners } from './field-listener';

/** XML without any of these has no trait. The name of an element cannot be escaped, but a formula's `|` can. */
export const TRAIT_MARKS =
  /<!DOCTYPE|instrText|fldSimple|[<:](Relationship\s|macrosheet|(web|db|text)Pr\s)|WEBSERVICE|(dde|ole)Link|ppaction|\||DDE|&#/i;

const MACROS = /\/(vbaProject|xl(Intl)?Macrosheet)\s*$/i;
/** Links out of the package that wait for a click, or that only show a picture or play a film. */
const HARMLESS = /\/(hyperlink|image|hdphoto|audio|video|media|slide)\s*$/i;
/** Every document names its template, and many a workbook another, on the author's own disk. */
const HARMLESS_ON_DISK =
  /\/(attachedTemplate|externalLink\w*Path|xlExternalLinkPath\/\w+|recipientData)\s*$/i;
const IN_WORKBOOK = /^Data Model Connection$/;
const LONGEST_FORMULA = 16_384;

interface Place {
  isOfStillChart?: boolean;
}

function readRelationship(element: Element, traits: TraitWriter, { isOfStillChart }: Place): void {
  const has = hasAttribute.bind(null, element);
  if (has('type', MACROS)) traits.add('macro');
  const isFar = has('target', isRemote);
  const isHarmless = (type: string) =>
    HARMLESS.test(type) ||
    (HARMLESS_ON_DISK.test(type) && !isFar) ||
    (isOfStillChart === true && /\/oleObject$/.test(type));
  const isExternal = has('targetmode', /external/i) || (isFar && has('type', HARMLESS_ON_DISK));
  if (isExternal && has('type', (type) => !isHarmless(type))) traits.add('external_content');
}

function readElement(element: Element, traits: TraitWriter, place: Place): void {
  const { name } = element;
  const has = hasAttribute.bind(null, element);
  if (name === 'relationship') readRelationship(element, traits, place);
  if (name === 'macrosheet' || (name === 'worddocument' && has('macrospresent', /yes/i))) traits.add('macro');
  if (name === 'ddelink' || (name === 'cell' && has('formula', callsDde))) traits.add('auto_action');
  if (name.startsWith('hlink') && has('action', /^ppaction:\/\/program/i)) traits.add('auto_action');
  if (name === 'olelink' || (name === 'oleobject' && has('type', /^link$/i))) traits.add('external_content');
  if (name === 'attachedtemplate' && has('val', isRemote)) traits.add('external_content');
  const isQuery = name === 'webpr' || (name === 'dbpr' && has('connection', (to) => !IN_WORKBOOK.test(to)));
  if (isQuery || (name === 'textpr' && has('sourcefile', isRemote))) traits.add('external_content');
  if (name === 'docoledata') traits.add('embedded_file');
}

export function officeXmlListener(traits: TraitWriter, place: Place = {}): ElementListener {
  const readings = fieldListeners(traits);
  let isInFormula = false;
  let formula = '';
  return {
    open(element) {
      isInFormula = element.name === 'f';
      readElement(element, traits, place);
      for (const fields of readings) fields.open(element);
    },
    text(text) {
      for (const fields of readings) fields.text(text);
      if (isInFormula && formula.length < LONGEST_FORMULA) formula += text;
    },
    close(name) {
      for (const fields of readings) fields.close(name);
      if (formula && callsDde(formula)) traits.add('auto_action');
      if (/\bWEBSERVICE\s*\(/i.test(formula)) traits.add('external_content');
      [isInFormula, formula] = [false, ''];
    },
    end() {
      for (const fields of readings) fields.end();
    },
  };
}
