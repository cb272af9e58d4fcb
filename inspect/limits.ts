import { KB, LIMITS, MB } from '../core/contract/limits';

/** The largest file that a scanner is given, and the time that it has for one. */
export interface Capacity {
  fileBytes: number;
  scanSeconds: number;
}

export const UPLOAD_CAPACITY: Capacity = { fileBytes: LIMITS.fileBytes, scanSeconds: LIMITS.scanSeconds };

/** One budget for everything that is unpacked from one file, at all levels together. */
export const UNPACK_LIMITS = { bytes: 1000 * MB, members: 100_000, levels: 17 } as const;

/** The work past which a scanner gives a file up, for another to scan. `seconds` is for unpacking, and again for content. */
export interface Allowance {
  bytes: number;
  members: number;
  seconds: number;
}

/** A long presentation has a few hundred members. The time is a caller's whole wait, so starting again costs none a reply. */
export const LIGHT_FILE: Allowance = { bytes: 50 * MB, members: 500, seconds: LIMITS.waitSeconds };

/** For listing the parts of one document, so that a parser that hangs leaves time for the malware scan. */
export const DOCUMENT_SECONDS = 60;

/** For finding the traits of all parts of one file. It runs beside the malware scan. */
export const TRAIT_SECONDS = 60;

/** A file that is larger than any upload has this many times as long for each of those two. */
export const LARGE_FILE_TIME_FACTOR = 4;

/** For reading all the text and pictures of one file. It runs beside the malware scan. */
export const CONTENT_SECONDS = 150;

/** A picture in a file that is smaller than this on both sides is an icon or a bullet. */
export const MIN_PICTURE_PIXELS = 32;

/** How many pictures, frames and pages of one file an engine looks at. Each takes about as long, however small it is. */
export const pictureBudget = (fileBytes: number): number => Math.max(120, Math.floor(fileBytes / (4 * KB)));
export const MAX_MEGAPIXELS = 120;

/** On top of its definitions. It holds a solid 7z whole, and decodes the pictures in one. */
export const CLAMD_WORKING_MEMORY_MB = 1400;

/** clamd holds a whole file in memory to try regular expressions. A larger file gets those in windows. */
export const CLAMD_WHOLE_FILE_BYTES = UNPACK_LIMITS.bytes;

/** While clamd holds a 7z of more than this, the sandbox does not run beside it. */
export const SOLID_ARCHIVE_BYTES = 100 * MB;

/** For the sandbox together with Tesseract. */
export const SANDBOX_MEMORY_MB = 600;

/** Native and WebAssembly heaps do not shrink, so a sandbox that stays above this is replaced. */
export const SANDBOX_RESTING_MB = 380;
