// Walks all of a PDF's objects, and not only its list of attachments: comments, portfolios and media hold files too.

import { constants, inflateSync } from 'node:zlib';
import {
  type PDFContext,
  PDFDict,
  PDFHexString,
  PDFInvalidObject,
  PDFRawStream,
  PDFString,
  PDFWriter,
} from '@cantoo/pdf-lib';
import type { TraitName } from '../../../core/contract/vocabulary';
import { asFailure, Failure, OverBudget } from '../../failure';
import { recogniseArchive } from '../archive/magic';
import { readWhole } from '../byte-ranges';
import type { PartFile, PartWriter } from '../format';
import { programTrait } from '../program';
import {
  decode,
  dictionariesIn,
  key,
  latin1Of,
  loadEveryVersion,
  namesIn,
  resolve,
  type Versions,
} from './objects';
import { viewerFindsMore } from './second-opinion';
import { findPdfTraits } from './traits';

/** pdf-lib's words for a password, and for a certificate. */
const NEEDS_KEY = /NEEDS PASSWORD|Password incorrect|unknown encryption method/;

/** A viewer takes the name for its own system. */
const namesOfFile = (fileSpecification: PDFDict, versions: Versions): string[] =>
  ['UF', 'F', 'DOS', 'Mac', 'Unix']
    .flatMap((name) => resolve(versions, fileSpecification.get(key(name))))
    .flatMap((name) => (name instanceof PDFString || name instanceof PDFHexString ? name.decodeText() : []));

/** A stream that nothing calls an attachment is one too if it starts as an archive, a program or an Office file does. */
function isFile({ dict, contents }: PDFRawStream): boolean {
  if (dict.get(key('Type')) === key('EmbeddedFile')) return true;
  // Pixels and offsets can look like anything.
  if (dict.get(key('Subtype')) === key('Image') || dict.get(key('Type')) === key('XRef')) return false;
  try {
    const start = contents.subarray(0, 512);
    const head = dict.has(key('Filter'))
      ? inflateSync(start, { finishFlush: constants.Z_SYNC_FLUSH })
      : Buffer.from(start);
    return (
      head.toString('hex', 0, 8) === 'd0cf11e0a1b11ae1' ||
      recogniseArchive(head.subarray(0, 128))?.isTentative === false ||
      programTrait(head, '') === 'executable'
    );
  } catch {
    return false;
  }
}

/** Each embedded stream with its name, and whether a damaged object may hide another. */
function findAttachments(versions: Versions) {
  const names = new Map<PDFRawStream, string[]>();
  let isUncertain = false;
  for (const object of [...versions.values()].flat()) {
    if (object instanceof PDFInvalidObject)
      isUncertain ||= /\/(EF\b|EmbeddedFile|ObjStm)/.test(namesIn(object));
    if (object instanceof PDFRawStream && isFile(object)) names.set(object, names.get(object) ?? []);
    for (const dictionary of dictionariesIn(object)) {
      const embedded = dictionary.get(key('EF'));
      const entries = embedded
        ? resolve(versions, embedded).flatMap((ef) => (ef instanceof PDFDict ? ef.values() : []))
        : [];
      for (const entry of entries) {
        const streams = resolve(versions, entry).filter((stream) => stream instanceof PDFRawStream);
        isUncertain ||= streams.length === 0;
        for (const stream of streams) {
          const known = names.get(stream) ?? [];
          known.push(...namesOfFile(dictionary, versions));
          names.set(stream, known);
        }
      }
    }
  }
  return { names, isUncertain };
}

/** Leaves out the old cross-reference streams and the key's dictionary, whose mention of encryption is enough for clamd. */
function decryptedCopy(context: PDFContext): Promise<Uint8Array> {
  for (const [ref, object] of context.enumerateIndirectObjects()) {
    const dictionary = object instanceof PDFRawStream ? object.dict : object;
    const mentionsEncryption =
      dictionary instanceof PDFDict
        ? dictionary.has(key('Encrypt')) || dictionary.has(key('EncryptMetadata'))
        : object instanceof PDFInvalidObject && /\/Type\s*\/XRef/.test(latin1Of(object));
    if (mentionsEncryption) context.delete(ref);
  }
  return PDFWriter.forContext(context, Infinity).serializeToBuffer();
}

export async function unpackAttachments(file: PartFile, parts: PartWriter): Promise<void> {
  const bytes = await readWhole(file);
  const loaded = await loadEveryVersion(bytes).catch((error: Error) => {
    if (!NEEDS_KEY.test(error.message)) throw error;
  });
  if (!loaded) return parts.gap('encrypted');
  const { context, versions } = loaded;
  const found = { sizes: new Set<number>(), hasScript: false };
  const trait = (name: TraitName) => {
    found.hasScript ||= name === 'script';
    parts.trait(name);
  };
  async function* measured(content: Uint8Array | AsyncIterable<Uint8Array>) {
    let sizeBytes = 0;
    for await (const chunk of content instanceof Uint8Array ? [content] : content) {
      sizeBytes += chunk.length;
      yield chunk;
    }
    found.sizes.add(sizeBytes);
  }
  const isSearched = await findPdfTraits(bytes, loaded, { trait });

  const { names, isUncertain } = findAttachments(versions);
  let isWhole = true;
  for (const [stream, [name = 'attachment', ...otherNames]] of names) {
    try {
      await parts.add(name, measured(decode(stream, versions)));
      parts.alsoNamed(name, otherNames);
    } catch (error) {
      const { reason } = asFailure(error);
      if (error instanceof OverBudget || reason === 'engine_unavailable') throw error;
      isWhole = false;
      parts.gap(reason === 'unsupported_archive' ? reason : 'corrupt_archive', name);
    }
  }
  if (isUncertain || !(context.lookup(context.trailerInfo.Root) instanceof PDFDict))
    throw new Failure('unreadable', 'The PDF is damaged, so it may hold attachments that were not found.');

  // clamd opens only some of the PDFs that need no password, and calls the others encrypted.
  if (context.isDecrypted)
    await parts.add(undefined, await decryptedCopy(context), { isDecryptedCopy: true });
  if (!isSearched)
    throw new Failure('unreadable', 'The PDF is damaged, so it may hold scripts that were not found.');
  if (isWhole && (await viewerFindsMore(file, found)))
    throw new Failure('unreadable', 'Viewers find attachments or scripts in the PDF that were not checked.');
}
