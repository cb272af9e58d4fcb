import type { PartWriter } from '../format';
import type { Storage, Stream } from './compound-file';
import { isLocked } from './locks';
import { addNativeData } from './packaged-file';
import { saveStorage } from './save-storage';

const NATIVE_DATA = '\x01ole10native';
/** Streams that are a whole file: OOXML, a PDF or another program's own format, and OpenDocument. */
const FILE_STREAMS = new Set(['package', 'contents', 'package_stream', 'embeddedodf']);
/** A formula's text is read from the picture that stands for it. The others hold a control's properties. */
const TEXTLESS_STREAMS = new Set(['equation native', 'ocxdata', 'ocxprops', 'properties_stream']);
const MAIN_STREAMS = ['WordDocument', 'Workbook', 'Book', 'PowerPoint Document'];

/** OLE's own streams have names that start with a control character. */
const isBookkeeping = (name: string) => name < ' ';

/** Whether it only wraps a file, a link or a control, and so has no text of its own. */
export function isWrapper({ streams, storages }: Storage): boolean {
  const isKnown = (name: string) =>
    isBookkeeping(name) || FILE_STREAMS.has(name) || TEXTLESS_STREAMS.has(name);
  // Works keeps its own text in a stream named CONTENTS.
  const isWorks = (stream: Stream) => stream.read(4).toString('latin1') === 'CHNK';
  return (
    storages.length === 0 && streams.every((stream) => isKnown(stream.name.toLowerCase()) && !isWorks(stream))
  );
}

export const isMacroProject = (storage: Storage) => storage.storage('VBA') !== undefined;

/** [MS-DOC] 2.1.4 and [MS-XLS] 2.1.7.5 say where objects lie. A document is one wherever it lies. */
export const isObject = (storage: Storage, parent: Storage) =>
  /^ObjectPool$/i.test(parent.name) ||
  /^MBD[0-9a-f]{8}$/i.test(storage.name) ||
  MAIN_STREAMS.some((name) => storage.stream(name)) ||
  isLocked(storage);

const shownName = (name: string) => (isBookkeeping(name) ? name.slice(1) : name);

/** Adds an embedded object: the file that it wraps, or the storage itself as a compound file. */
export async function addObject(name: string, object: Storage, parts: PartWriter): Promise<void> {
  if (isWrapper(object)) return addStreams(object, parts, { folder: `${name}/` });
  const saved = saveStorage(object);
  if (saved) await parts.add(name, saved);
  else parts.gap('limit_exceeded', name);
}

interface Place {
  folder?: string;
  /** What the format has already added in its own way. */
  taken?: ReadonlySet<Storage | Stream>;
  /** The controls of a macro's forms have streams named like those of embedded files. */
  isInMacros?: boolean;
}

/** Adds every stream below the storage: embedded files as parts, and the rest as structure. */
export async function addStreams(storage: Storage, parts: PartWriter, place: Place = {}): Promise<void> {
  const { folder = '', taken } = place;
  const isInMacros = place.isInMacros || isMacroProject(storage);
  for (const stream of storage.streams) {
    if (stream.sizeBytes === 0 || taken?.has(stream)) continue;
    const [key, name] = [stream.name.toLowerCase(), folder + shownName(stream.name)];
    // [MS-OLEDS] 2.3.6: the data follows its size.
    if (key === NATIVE_DATA) await addNativeData(name, stream.read().subarray(4), parts);
    else await parts.add(name, stream.chunks(), { isStructure: isInMacros || !FILE_STREAMS.has(key) });
  }
  for (const child of storage.storages) {
    if (taken?.has(child)) continue;
    const name = folder + shownName(child.name);
    if (isObject(child, storage)) await addObject(name, child, parts);
    else await addStreams(child, parts, { folder: `${name}/`, taken, isInMacros });
  }
}
