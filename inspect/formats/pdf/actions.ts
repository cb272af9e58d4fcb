// What a viewer does by itself. Only moving to a page is harmless.

import { PDFArray, PDFDict, type PDFName, type PDFObject, PDFRef } from '@cantoo/pdf-lib';
import type { TraitName } from '../../../core/contract/vocabulary';
import { key, resolve, type Versions } from './objects';

export const PAGE_MOVES = ['NextPage', 'PrevPage', 'FirstPage', 'LastPage'].map((name) => key(name));
const FETCHING = ['GoToR', 'GoToE', 'ImportData', 'SubmitForm'].map((name) => key(name));
/** Of an annotation's triggers, these take a click: the button going down and up, and the focus coming and going. */
const CLICKS = ['D', 'U', 'Fo', 'Bl'].map((name) => key(name));

/** The actions that a dictionary has run with no click: on opening, on showing a page, or as a form's value is shown. */
function unclickedActions(dictionary: PDFDict, versions: Versions): PDFObject[] {
  const triggers = resolve(versions, dictionary.get(key('AA'))).flatMap((each) =>
    each instanceof PDFDict ? each.entries().filter(([trigger]) => !CLICKS.includes(trigger)) : [],
  );
  // The destination of a page is an array, and no action.
  const opening = resolve(versions, dictionary.get(key('OpenAction'))).filter(
    (each) => !(each instanceof PDFArray),
  );
  return [...opening, ...triggers.map(([, action]) => action)];
}

/** `followed` keeps the actions that were seen, since many pages can share one long chain. */
export function findActionTraits(
  dictionary: PDFDict,
  { versions, followed }: { versions: Versions; followed: Set<PDFObject> },
  add: (trait: TraitName) => void,
): void {
  const values = (holder: PDFDict, name: string) => resolve(versions, holder.get(key(name)));
  const waiting = unclickedActions(dictionary, versions);
  for (const next of waiting) {
    if (followed.has(next)) continue;
    followed.add(next);
    for (const each of next instanceof PDFRef
      ? resolve(versions, next)
      : next instanceof PDFArray
        ? next.asArray()
        : [])
      waiting.push(each);
    if (!(next instanceof PDFDict)) continue;
    const isPageMove = (kind: PDFObject) =>
      kind === key('GoTo') ||
      (kind === key('Named') && values(next, 'N').every((name) => PAGE_MOVES.includes(name as PDFName)));
    if (!values(next, 'S').every(isPageMove)) add('auto_action');
    if (values(next, 'S').some((kind) => FETCHING.includes(kind as PDFName))) add('external_content');
    waiting.push(...values(next, 'Next'));
  }

  // The document's own scripts run as it opens, and so can a film or a model.
  const hasScripts = values(dictionary, 'JavaScript').some(
    (tree) =>
      tree instanceof PDFDict &&
      [...values(tree, 'Names'), ...values(tree, 'Kids')].some(
        (list) => list instanceof PDFArray && list.size() > 0,
      ),
  );
  const playsByItself = values(dictionary, 'Condition').some(
    (when) => when === key('PO') || when === key('PV'),
  );
  if (hasScripts || playsByItself) add('auto_action');
}
