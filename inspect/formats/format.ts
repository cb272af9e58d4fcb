import type { Sharp } from 'sharp';
import type {
  AnalysisFailure,
  ContentAnalysisName,
  GapReason,
  RemovedName,
  TraitName,
} from '../../core/contract/vocabulary';

/**
 * One file format. Its methods run in the sandbox, and know nothing of recursion, budgets or engines.
 * They load a heavy library with `await import()`, so that other files do not pay for it.
 */
export interface Format {
  /** Tells the type from the bytes, or returns undefined for another format's file. Every part is asked: be quick. */
  identify?(file: PartFile): FileType | undefined | Promise<FileType | undefined>;
  /** The same for a format that is a zip inside, once `file.members` are unpacked. */
  identifyZip?(file: PartFile): Promise<FileType | undefined>;
  /** Whether a member of that zip is the format's own structure. */
  isStructure?(member: Member): Promise<boolean>;
  /** The same for a member that is a part, and that the format itself put there. */
  originOf?(name: string): PartOptions['origin'];
  /** Where the format's own data ends, if it can tell. What follows is a part. */
  findEnd?(bytes: Buffer): number | undefined;
  /** The kinds of file that lie in it as they are, and that `unpack` or the format itself accounts for. */
  claims?(file: PartFile): string[];
  /** Takes out the files that it holds. Runs for every scan. If it throws, the parts so far stand, with a gap. */
  unpack?(file: PartFile, parts: PartWriter): Promise<void>;
  /** Its own traits, without those of its parts. Runs for every scan. If it throws, those so far stand, with a gap. */
  findTraits?(file: PartFile, traits: TraitWriter): Promise<void>;
  /** Its own text, without that of its parts. */
  readText?(file: PartFile, text: TextWriter): Promise<void>;
  /** Its own pictures. One that is a file in itself, such as a JPEG in a document, is a part instead. */
  readPictures?(file: PartFile, pictures: PictureWriter): Promise<void>;
  /** Its first pages as a viewer shows them, for a preview. Without this, a preview has its pictures. */
  drawPages?(file: PartFile, pages: PictureWriter, count: number): Promise<void>;
  /** Builds a new file of what a person sees in it. Throws if that could not be whole. */
  rebuild?(file: PartFile, context: CopyContext): Promise<Rebuilt>;
}

export interface Rebuilt {
  /** As in `FileType`. */
  type: string;
  content: Uint8Array;
}

export interface CopyContext {
  /** It lies in a document or a drawing. */
  isPart: boolean;
  /** The safe copy of one of its pictures, by the member's name or the SHA-256 in base64. Throws if there is none. */
  copyOfPart(part: { name: string } | { digest: string }): Rebuilt;
  /** For what gives the original no trait. */
  noteRemoved(name: RemovedName): void;
}

export interface FileType {
  /** The short name that `details.type` shows. */
  type: string;
  mediaType: string;
  /** It plainly holds pictures or text that no method reads, which is the gap `unsupported_format`. */
  unsupported?: ContentAnalysisName[];
  /** `unpack` accounts for all of its bytes, so it is not searched for archives behind its data. */
  isContainer?: boolean;
  /** It is a container that clamd reads too, or whose magic is weak, so an error of `unpack` is a gap, and does not fail the scan. */
  isDocument?: boolean;
  /** Those that every file of the type has. */
  traits?: TraitName[];
  /** Its parts are embedded files, but for pictures, fonts, macros and accessories. */
  embedsFiles?: boolean;
  /** No reader knows its layout, so only the words in it are searched. */
  isBinaryData?: boolean;
  /** It is the macros of the document that holds it. */
  isMacroProject?: boolean;
}

export interface Member {
  /** The uploader's text. Never use it as a path. */
  name: string;
  path: string;
  sizeBytes: number;
}

/** The file itself or one of its parts, on the scratch disk. */
export interface PartFile {
  path: string;
  sizeBytes: number;
  /** The first 64 KB. */
  head: Buffer;
  /** The `Content-Type` that its container gave it, which can name the encoding of a text. */
  declaredType?: string;
  /** Empty unless it is a zip inside. */
  members: Member[];
  /** Why `unpack` could not take out all of it. */
  damage?: AnalysisFailure;
}

export const ORIGINS = ['body', 'accessory', 'hidden'] as const;

export interface PartOptions {
  /** It is scanned for malware, but is not counted or read as text, unless its bytes are a file of their own. */
  isStructure?: boolean;
  /** It is the file itself without its encryption, which opened with no password. Only clamd reads it. */
  isDecryptedCopy?: boolean;
  /**
   * Nobody attached it. A `body` is its container's own content, and so no `html` file, no `embedded_file`, and not
   * judged by its name. An `accessory`, such as a control, is no `embedded_file` unless it is of a known format.
   * What is `hidden` lay in bytes that the format does not use, and gives `polyglot` if it is a file of another format.
   */
  origin?: (typeof ORIGINS)[number];
  declaredType?: string;
}

export interface PartWriter {
  /** What a compressed file holds has no name. Throws once the scan's budget is spent: let that error pass. */
  add(
    name: string | undefined,
    bytes: Uint8Array | AsyncIterable<Uint8Array>,
    options?: PartOptions,
  ): Promise<void>;
  /** What other programs would call a part that has been added. These count for its traits as its name does. */
  alsoNamed(name: string | undefined, otherNames: string[]): void;
  /** Whether the budget would cover parts of these sizes. */
  hasRoomFor(sizes: number[]): boolean;
  /** The file, or the named part of it, is there and cannot be checked. That fails the malware scan. */
  gap(reason: AnalysisFailure, name?: string): void;
  /** A trait of the file, or of the named member, that unpacking shows, and that would take a second parse to find. */
  trait(name: TraitName, member?: string): void;
}

export interface TraitWriter {
  add(name: TraitName): void;
  /** It counts only under a name that sends the text to a spreadsheet or a browser. */
  addDormant(name: TraitName): void;
}

export interface TextWriter {
  /** Throws once the time for content analysis is spent. Let that error pass. Only what `isSeen` is handed out. */
  write(text: string, isSeen?: boolean): void;
  /** Whether to look for text that a person does not see, which is slow. */
  readonly findsHidden: boolean;
  /** Notes a run of such text, which has to be written too. */
  noteHidden(text: string): void;
  /** The lines that OCR finds in a picture, which are not written. Undefined, with a gap, if it could not look. */
  transcribe(picture: Picture): Promise<string[] | undefined>;
  /** For what is no part of the running text, or a second reading of it. It is searched for personal data and secrets. */
  search(text: string): void;
  /** Writes the words that OCR finds in a picture. What it cannot read is a gap; it throws only as `write` does. */
  recognise(picture: Picture, layer?: TextLayer): Promise<void>;
  /** Some of the text was not read. */
  gap(reason: GapReason): void;
}

/** The text that a page holds as characters, which OCR should not count again. Empty on a bare scan. */
export interface TextLayer {
  text: string;
  /** Where it stands in for the picture's own words, in shares of the picture's width and height. */
  areas: Area[];
}

export interface Area {
  left: number;
  top: number;
  right: number;
  bottom: number;
}

export interface PictureWriter {
  /** Throws once the time for content analysis is spent. Let that error pass. */
  add(picture: Picture): Promise<void>;
  /** Some of the pictures were not looked at. */
  gap(reason: GapReason): void;
}

export interface Size {
  width: number;
  height: number;
}

/** An opened picture, of one frame or many. */
export interface Picture {
  frameCount: number;
  /** Of an animation, the frames that differ visibly, the longest shown first. Any other picture's are pages. */
  distinctFrames?(): Promise<{ indexes: number[]; isAll: boolean }>;
  /** Reads the frame's upright size without decoding it. */
  frame(index: number): Promise<Size & { decode(): Promise<Sharp> }>;
  close?(): void;
}
