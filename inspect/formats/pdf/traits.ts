// Scripts and actions, in any version of any object. It uses the parse that looks for attachments.

import {
  PDFArray,
  type PDFContext,
  PDFDict,
  PDFHexString,
  PDFInvalidObject,
  type PDFObject,
  PDFObjectParser,
  PDFRawStream,
  PDFRef,
  PDFString,
} from '@cantoo/pdf-lib';
import { KB, MB } from '../../../core/contract/limits';
import type { PartWriter, TraitWriter } from '../format';
import { hasLocation } from '../pictures/location';
import { expandEntities } from '../text/document-type';
import { readElements } from '../text/elements';
import { findActionTraits } from './actions';
import {
  decode,
  dictionariesIn,
  isMisread,
  key,
  namesIn,
  resolve,
  unwrappedStart,
  type Versions,
} from './objects';

const KEYS = {
  action: key('S'),
  code: key('JS'),
  uri: key('URI'),
  base: key('Base'),
  form: key('XFA'),
  model: key('OnInstantiate'),
};
/** The starts of `/JS` and `/Launch`, with any of their letters escaped. */
const ACTION_MARK = /\/(?:(?:J|#4[Aa])(?:S|#53)|(?:L|#4[Cc])(?:a|#61)(?:u|#75))/g;
const LOOK_BACK_BYTES = 4 * KB;
/** Exif and XMP stand before a JPEG's pixels. */
const PICTURE_HEAD_BYTES = 128 * KB;

const isString = (object: PDFObject) => object instanceof PDFString || object instanceof PDFHexString;

/** A viewer hands it to a browser, which passes over blanks and control characters. */
const isScriptLink = (link: PDFObject) =>
  isString(link) && /^(java|vb)script:/i.test(link.decodeText().replace(/[^!-~]/g, ''));

/** A viewer can be pointed at an object in a comment or in another object's stream, which the parser passes over. */
function* objectsAroundMarks(bytes: Buffer, context: PDFContext): Iterable<PDFObject> {
  let searchedTo = 0;
  for (let from = 0; from < bytes.length; from += MB)
    for (const { index } of bytes.toString('latin1', from, from + MB + 16).matchAll(ACTION_MARK)) {
      const windowAt = Math.max(searchedTo, from + index - LOOK_BACK_BYTES);
      searchedTo = from + index;
      const header = /^.*\d\s*obj/s.exec(bytes.toString('latin1', windowAt, from + index))?.[0];
      if (!header) continue;
      const start = windowAt + header.length;
      try {
        yield PDFObjectParser.forBytes(bytes.subarray(start, start + 64 * KB), context).parseObject();
      } catch {
        // The mark lay in compressed data, or in an object that is known to be damaged.
      }
    }
}

async function* textOf(streams: Iterable<PDFRawStream>, versions: Versions): AsyncIterable<string> {
  for (const stream of streams) {
    const content = decode(stream, versions);
    for await (const chunk of content instanceof Uint8Array ? [content] : content)
      yield Buffer.from(chunk).toString('latin1').replaceAll('\0', '');
  }
}

/** The settings of an XFA form have a `script` element too, which holds no text of its own. */
function findFormTraits(form: AsyncIterable<string>, traits: TraitWriter): Promise<void> {
  let isInScript = false;
  return readElements(expandEntities(form, traits), 'xml', [
    {
      open({ name }) {
        isInScript = name === 'script';
      },
      close() {
        isInScript = false;
      },
      text: (text) => isInScript && text.trim() !== '' && traits.add('script'),
    },
  ]);
}

/** Returns whether it could look everywhere. */
export async function findPdfTraits(
  bytes: Buffer,
  { context, versions }: { context: PDFContext; versions: Versions },
  parts: Pick<PartWriter, 'trait'>,
): Promise<boolean> {
  const packets = new Set<PDFRawStream>();
  const followed = new Set<PDFObject>();
  let isComplete = true;

  function readDictionary(dictionary: PDFDict): void {
    const values = (name: keyof typeof KEYS) => {
      const found = resolve(versions, dictionary.get(KEYS[name]));
      // Some viewers follow a reference to a reference.
      if (found.some((value) => value instanceof PDFRef)) isComplete = false;
      return found;
    };
    findActionTraits(dictionary, { versions, followed }, parts.trait);
    const actions = values('action');
    if (actions.includes(key('Launch'))) parts.trait('auto_action');
    const hasCode =
      actions.includes(key('JavaScript')) ||
      // A font or a picture can be named JS too.
      values('code').some((code) => actions.length > 0 || isString(code)) ||
      values('model').length > 0 ||
      [...values('uri'), ...values('base')].some(isScriptLink);
    if (hasCode) parts.trait('script');
    for (const form of values('form'))
      for (const item of form instanceof PDFArray ? form.asArray() : [form])
        for (const packet of resolve(versions, item)) if (packet instanceof PDFRawStream) packets.add(packet);
  }

  function readStream(stream: PDFRawStream): void {
    try {
      const head = unwrappedStart(stream, PICTURE_HEAD_BYTES);
      if (head[0] === 0xff && head[1] === 0xd8 && hasLocation(Buffer.from(head))) parts.trait('location');
    } catch {
      isComplete = false;
    }
    // Some viewers take objects from a stream that does not call itself an object stream.
    // The parser may have met this one before the object that its type refers to.
    const { dict } = stream;
    const holdsObjects = dict.has(key('First')) && dict.has(key('N'));
    if (holdsObjects && (dict.get(key('Type')) !== key('ObjStm') || isMisread(stream, versions)))
      isComplete = false;
    // Its data is in another file.
    if (resolve(versions, dict.get(key('F'))).some((file) => isString(file) || file instanceof PDFDict))
      parts.trait('external_content');
  }

  function readDamaged(names: string): void {
    if (/\/S\s*\/JavaScript\b/.test(names)) parts.trait('script');
    else if (/\/S\s*\/Launch\b/.test(names)) parts.trait('auto_action');
    if (/\/(JS|JavaScript|Launch|XFA)\b/.test(names.split('stream', 1)[0] ?? '')) isComplete = false;
  }

  for (const objects of [...versions.values(), objectsAroundMarks(bytes, context)])
    for (const object of objects) {
      if (object instanceof PDFInvalidObject) readDamaged(namesIn(object));
      if (object instanceof PDFRawStream) readStream(object);
      for (const dictionary of dictionariesIn(object)) readDictionary(dictionary);
    }

  return findFormTraits(textOf(packets, versions), { add: parts.trait, addDormant() {} }).then(
    () => isComplete,
    () => false,
  );
}
