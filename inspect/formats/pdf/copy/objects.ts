// Copies what is allowed of a PDF's objects, and is reached from its catalogue, into a new document.
import {
  PDFArray,
  PDFContext,
  PDFDict,
  PDFHexString,
  PDFInvalidObject,
  PDFName,
  PDFNull,
  type PDFObject,
  PDFRawStream,
  PDFRef,
  PDFString,
} from '@cantoo/pdf-lib';
import { Failure } from '../../../failure';
import type { CopyContext } from '../../format';
import { isWebLink } from '../../links';
import { PAGE_MOVES } from '../actions';
import { key } from '../objects';
import {
  ACTIONS,
  ANNOTATIONS,
  APPEARANCE_STATES,
  CATALOGUE_KEYS,
  KEYS,
  NAME_HOLDERS,
  PLAYERS,
  STREAM_KEYS,
} from './allowed';
import { copyStream } from './streams';

/** How an object was reached: the last key of the standard's, and whether its own keys are the author's names. */
interface Place {
  key: string;
  holdsNames?: boolean;
}

const NOT_FOR_VIEWERS = /^(Metadata|PieceInfo|StructTreeRoot|Thumb)$/;

const nameIn = (dictionary: PDFDict, name: string): string => {
  const value = dictionary.lookup(key(name));
  return value instanceof PDFName ? value.decodeText() : '';
};

/** A field inherits from its parents, which can lead in a circle. */
function isSigned(field: PDFDict): boolean {
  const family = new Set([field]);
  for (const member of family) {
    const parent = member.lookup(key('Parent'));
    if (parent instanceof PDFDict) family.add(parent);
  }
  const members = [...family];
  return members.some((each) => nameIn(each, 'FT') === 'Sig') && members.some((each) => each.has(key('V')));
}

function actionKeys(action: PDFDict, place: Place): string[] | undefined {
  const kind = nameIn(action, 'S');
  const link = action.lookup(key('URI'));
  const isText = link instanceof PDFString || link instanceof PDFHexString;
  if (kind === 'URI' && !(isText && isWebLink(link.decodeText()))) return undefined;
  if (kind === 'Named' && !PAGE_MOVES.includes(action.lookup(key('N')) as PDFName)) return undefined;
  if (place.key === 'OpenAction' && kind !== 'GoTo') return undefined;
  return Object.hasOwn(ACTIONS, kind) ? ACTIONS[kind] : undefined;
}

export class ObjectCopier {
  readonly target = PDFContext.create();
  private readonly references = new Map<PDFRef, PDFRef>();
  /** A list of links can be long enough to overflow the stack, so references wait here. */
  private readonly waiting: [PDFRef, PDFObject, Place][] = [];

  constructor(
    private readonly source: PDFContext,
    private readonly context: CopyContext,
  ) {}

  async copyDocument(): Promise<PDFContext> {
    const { source, target } = this;
    target.trailerInfo.Root = this.copy(source.trailerInfo.Root as PDFObject, { key: 'Root' });
    for (const [reference, object, place] of this.waiting) {
      const copy =
        object instanceof PDFRawStream
          ? await copyStream(object, this.copyDictionary(object.dict, { key: place.key }), this.context)
          : this.copy(object, place);
      target.assign(reference, copy ?? PDFNull);
    }
    return target;
  }

  private isKept(object: PDFObject | undefined, place: Place): boolean {
    if (object instanceof PDFInvalidObject)
      throw new Failure('unreadable', 'An object of the PDF is damaged.');
    if (object instanceof PDFRawStream) {
      const isDrawn = place.key !== 'XObject' || /^(Image|Form)$/.test(nameIn(object.dict, 'Subtype'));
      return STREAM_KEYS.has(place.key) && isDrawn && nameIn(object.dict, 'Type') !== 'EmbeddedFile';
    }
    if (!(object instanceof PDFDict)) return object !== undefined;
    if (place.holdsNames) return true;
    if (place.key === 'A' || place.key === 'OpenAction') return actionKeys(object, place) !== undefined;
    // A signature's stamp would still say that the document is signed.
    if (isSigned(object)) {
      this.context.noteRemoved('signature');
      return false;
    }
    const subtype = nameIn(object, 'Subtype');
    if (PLAYERS.has(subtype)) this.context.noteRemoved('video');
    if (PLAYERS.has(subtype)) return object.has(key('AP'));
    return (place.key !== 'Annots' && nameIn(object, 'Type') !== 'Annot') || ANNOTATIONS.has(subtype);
  }

  private copy(object: PDFObject, place: Place): PDFObject | undefined {
    const resolved = this.source.lookup(object);
    if (!resolved || !this.isKept(resolved, place)) return undefined;
    // Arrays and actions are judged by where they stand, but an object is copied once, for its first place.
    if (object instanceof PDFRef) {
      const known = this.references.get(object);
      if (known) return known;
      const reference = this.target.nextRef();
      this.references.set(object, reference);
      this.waiting.push([reference, resolved, place]);
      return reference;
    }
    if (object instanceof PDFDict) return this.copyDictionary(object, place);
    if (!(object instanceof PDFArray)) return object;
    // In other arrays each item has its place.
    const isList = /^(Annots|Fields|Kids)$/.test(place.key);
    const items = object
      .asArray()
      .flatMap((item) => this.copy(item, { key: place.key }) ?? (isList ? [] : PDFNull));
    return this.target.obj(items);
  }

  private copyDictionary(dictionary: PDFDict, place: Place): PDFDict {
    const copy = PDFDict.withContext(this.target);
    const isAction = place.key === 'A' || place.key === 'OpenAction';
    const allowed = isAction
      ? new Set(actionKeys(dictionary, place))
      : place.key === 'Root'
        ? CATALOGUE_KEYS
        : KEYS;
    const isComment = place.key === 'Annots' && nameIn(dictionary, 'Subtype') !== 'Widget';
    for (const [name, value] of dictionary.entries()) {
      const text = name.decodeText();
      // A comment's `T` is its author.
      const isMetadata = NOT_FOR_VIEWERS.test(text) || (isComment && text === 'T');
      if (!place.holdsNames && isMetadata) this.context.noteRemoved('metadata');
      if (!place.holdsNames && (isMetadata || !allowed.has(text))) continue;
      const holdsNames =
        NAME_HOLDERS.has(text) ||
        (place.key === 'Root' && text === 'Dests') ||
        (place.key === 'AP' && APPEARANCE_STATES.has(text));
      const copied = this.copy(value, place.holdsNames ? { key: place.key } : { key: text, holdsNames });
      if (copied) copy.set(name, copied);
    }
    if (PLAYERS.has(nameIn(dictionary, 'Subtype'))) copy.set(key('Subtype'), key('Stamp'));
    return copy;
  }
}
