// A PDF as pdf-lib parses it: every object, whether or not anything refers to it.
import { constants, createInflateRaw } from 'node:zlib';
import {
  decodePDFRawStream,
  PDFArray,
  PDFContext,
  PDFDict,
  PDFDocument,
  PDFName,
  PDFNumber,
  type PDFObject,
  PDFRawStream,
  PDFRef,
} from '@cantoo/pdf-lib';
import { Failure } from '../../failure';

export const key = PDFName.of;

/** The method in a zlib header. */
const DEFLATE = 8;

export type Versions = Map<PDFRef, PDFObject[]>;

/** pdf-lib keeps the last object with each number, but a viewer may be pointed at any of them. */
export async function loadEveryVersion(bytes: Buffer): Promise<{ context: PDFContext; versions: Versions }> {
  const byContext = new Map<PDFContext, Versions>();
  const { assign } = PDFContext.prototype;
  PDFContext.prototype.assign = function (ref, object) {
    const versions: Versions = byContext.get(this) ?? new Map();
    byContext.set(this, versions);
    if (!versions.get(ref)?.push(object)) versions.set(ref, [object]);
    assign.call(this, ref, object);
  };
  try {
    const { context } = await PDFDocument.load(bytes, {
      password: '',
      updateMetadata: false,
      parseSpeed: Infinity,
      preserveXFA: true,
    });
    return { context, versions: byContext.get(context) ?? new Map() };
  } finally {
    PDFContext.prototype.assign = assign;
  }
}

export function* dictionariesIn(object: PDFObject): Iterable<PDFDict> {
  for (const waiting = [object]; waiting.length > 0; ) {
    const next = waiting.pop();
    if (next instanceof PDFRawStream) waiting.push(next.dict);
    if (next instanceof PDFArray) for (const item of next.asArray()) waiting.push(item);
    if (!(next instanceof PDFDict)) continue;
    yield next;
    for (const value of next.values()) waiting.push(value);
  }
}

export function latin1Of(object: PDFObject): string {
  const bytes = Buffer.alloc(object.sizeInBytes());
  object.copyBytesInto(bytes, 0);
  return bytes.toString('latin1');
}

export function listIn({ dict }: PDFRawStream, name: string): (PDFObject | undefined)[] {
  const value = dict.lookup(key(name));
  return value instanceof PDFArray ? value.asArray().map((item) => dict.context.lookup(item)) : [value];
}

/** The first bytes of a stream, or all, without the filters that a JPEG in it is wrapped in. */
export function unwrappedStart(stream: PDFRawStream, length?: number): Uint8Array {
  const filters = listIn(stream, 'Filter');
  const wrappers = filters.findIndex((filter) => filter === key('DCTDecode') || filter === key('DCT'));
  if (wrappers < 1) return stream.contents.subarray(0, length);
  const dict = stream.dict.clone();
  dict.set(key('Filter'), dict.context.obj(filters.slice(0, wrappers)));
  const unwrapped = decodePDFRawStream(PDFRawStream.of(dict, stream.contents));
  return length === undefined ? unwrapped.decode() : (unwrapped.getBytes(length) as Uint8Array);
}

/** A cipher's start and padding, and a line break. */
const LENGTH_SLACK = { plain: 2, decrypted: 34 };

/** Whether pdf-lib would hand back other bytes than a viewer gets. */
export function isMisread(stream: PDFRawStream, versions: Versions): boolean {
  const { dict, contents } = stream;
  // It ignores a predictor, and does not know the short keys that viewers take too.
  const isPredicted = (options: PDFObject | undefined) =>
    options instanceof PDFDict &&
    resolve(versions, options.get(key('Predictor'))).some(
      (kind) => !(kind instanceof PDFNumber) || kind.asNumber() > 1,
    );
  if (dict.has(key('F')) || ['DecodeParms', 'DP'].some((name) => listIn(stream, name).some(isPredicted)))
    return true;
  // Where the length is an object of its own, it stops at the first "endstream" in the data.
  const length = dict.get(key('Length'));
  const slack = LENGTH_SLACK[dict.context.isDecrypted ? 'decrypted' : 'plain'];
  return (
    length instanceof PDFRef &&
    resolve(versions, length).every(
      (each) => each instanceof PDFNumber && each.asNumber() > contents.length + slack,
    )
  );
}

export function decode(stream: PDFRawStream, versions: Versions): Uint8Array | AsyncIterable<Uint8Array> {
  if (isMisread(stream, versions))
    throw new Failure('unsupported_archive', 'The attachment is packed in a way that is not read.');
  if (stream.contents.length === 0) return stream.contents;
  // The usual case is streamed, so that a bomb meets the scan's budget and not the memory limit.
  const [filter, ...others] = listIn(stream, 'Filter');
  // Viewers ask for neither the checksum nor the end of the compressed data.
  if (filter === key('FlateDecode') && others.length === 0 && ((stream.contents[0] ?? 0) & 15) === DEFLATE)
    return createInflateRaw({ finishFlush: constants.Z_SYNC_FLUSH }).end(stream.contents.subarray(2));
  if (others.length === 0 && (filter === key('DCTDecode') || filter === key('JPXDecode')))
    return stream.contents;
  return decodePDFRawStream(stream).decode();
}

/** Every object that a reference can stand for. */
export const resolve = (versions: Versions, object: PDFObject | undefined): PDFObject[] =>
  object instanceof PDFRef ? (versions.get(object) ?? []) : object ? [object] : [];

/** The text of an object that could not be parsed, without the escapes in its names. */
export const namesIn = (object: PDFObject): string =>
  latin1Of(object).replace(/#([\da-f]{2})/gi, (_escape, hex: string) =>
    Buffer.from(hex, 'hex').toString('latin1'),
  );
