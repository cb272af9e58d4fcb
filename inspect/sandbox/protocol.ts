// What the scanner asks of the sandbox, and what comes back.

import type { PreviewPart } from '../../core/contract/review';
import type { AnalysisFailure, GapReason, RemovedName, TraitName } from '../../core/contract/vocabulary';
import type { Redaction } from '../../core/report/on-request';
import type { CustomPattern } from '../../core/wiring/custom-patterns';
import type { CategoryScores, RenderedPictures } from '../engines/images/types';
import type { Place } from '../engines/text/redact';
import type { HiddenText } from '../engines/text/seen-text';
import type { PassSettings, TextJudgement, TextReading, TextToJudge } from '../engines/text/types';
import type { FileType, PartFile, PartOptions } from '../formats/format';
import type { WholeSpan } from '../formats/hidden';

/** What the build puts beside the scanner's bundle. */
export const BUNDLE_FILES = {
  worker: 'sandbox.js',
  heifDecoder: 'libheif.js',
  pdfium: 'pdfium.wasm',
  modelGraph: 'nsfw-model.json',
  modelWeights: 'nsfw-model.bin',
  modelRuntime: 'tfjs-backend-wasm-simd.wasm',
  notices: 'THIRD-PARTY-NOTICES.txt',
} as const;

/** The signal with which the sandbox ends itself once it has outgrown its memory. */
export const OUT_OF_MEMORY_SIGNAL = 'SIGUSR2';

export type StoredFile = Pick<PartFile, 'path' | 'sizeBytes' | 'declaredType'>;

export interface Identity extends FileType {
  /** Its row in the table of formats. */
  format: number;
  canUnpack: boolean;
  hasTraits: boolean;
  hasText: boolean;
  hasPictures: boolean;
  canRebuild: boolean;
}

export interface FailureReport {
  reason: GapReason;
  note: string;
}

export interface UnpackRequest {
  file: StoredFile;
  /** A new folder for the parts. */
  dir: string;
  budget: { bytes: number; members: number };
}

export interface NewPart extends PartOptions {
  name?: string;
  otherNames?: string[];
  /** An empty part has no file. */
  stored?: StoredFile & { digest: string };
}

export interface MemberTrait {
  name: TraitName;
  member?: string;
}

export interface FoundTraits {
  names: TraitName[];
  dormant: TraitName[];
  /** Why there may be more. */
  failure?: FailureReport;
}

export interface Unpacked {
  parts: NewPart[];
  traits: MemberTrait[];
  gaps: { reason: AnalysisFailure; name?: string }[];
  /** What a zip turned out to be. */
  identity?: Identity;
  /** What cut the work short. The parts before it stand. */
  failure?: FailureReport;
  isOverBudget: boolean;
}

export interface ContentRequest {
  file: Omit<PartFile, 'head'>;
  format: number;
  /** When the time for content analysis ends, in milliseconds since 1970. */
  stopAt: number;
}

/** A reader that fails halfway still hands back what it read. */
export interface ContentOutcome {
  gaps: GapReason[];
  failure?: FailureReport;
}

export interface OcrRequest {
  scratchDir: string;
  languages: string[];
  /** What is left of the file's allowance. Undefined if OCR is off. */
  pagesLeft?: number;
  /** Of any one picture. */
  frameBudget: number;
  /** An earlier attempt ended the sandbox, so no picture is opened, and this is the gap. */
  failure?: GapReason;
}

export interface PartCopy {
  name: string;
  digest: string;
  copy: { type: string; path: string } | { reason: GapReason };
}

/** One part's text, as `readText` has written it down. */
export interface TextPiece {
  heading: string;
  path: string;
  /** What the model and Comprehend found in it, and where they did not look. */
  places: Place[];
}

export interface Jobs {
  warm(engines: { imageDecoder: boolean; imageModel: boolean; text: boolean }): Promise<null>;
  /** `embedded` is null if the file holds too many magic numbers to follow them all. */
  identify(
    file: StoredFile & { isHidden: boolean },
  ): Promise<{ identity: Identity; embedded: NamedSpan[] | null }>;
  unpack(request: UnpackRequest & { format: number }): Promise<Unpacked>;
  cutOut(request: UnpackRequest & { spans: NamedSpan[] }): Promise<Unpacked>;
  findTraits(files: Omit<ContentRequest, 'stopAt'>[]): Promise<FoundTraits[]>;
  /** With `jpegDir`, frames are stored there for Rekognition, and not scored. */
  readPictures(
    request: ContentRequest & { skipsTiny: boolean; budget: number; jpegDir?: string },
  ): Promise<RenderedPictures & ContentOutcome>;
  /** At most `most` JPEGs, in base64. */
  drawPreview(request: ContentRequest & { most: number }): Promise<ContentOutcome & { pictures: string[] }>;
  /** Of a text that `readText` has written down, which it then deletes. */
  cutExcerpts(request: Omit<TextPiece, 'heading'>): Promise<PreviewPart['text']>;
  scoreJpeg(path: string): Promise<CategoryScores>;
  readText(
    request: ContentRequest & {
      source: number;
      firstPassage: number;
      ocr: OcrRequest;
      findsHidden?: boolean;
      /** Where to write the text down. */
      transcript?: string;
    } & PassSettings,
  ): Promise<TextReading & ContentOutcome & HiddenText & { pagesRecognised: number }>;
  judgeText(text: TextToJudge): Promise<TextJudgement>;
  /** These two write the file `to`. */
  rebuild(
    request: Omit<ContentRequest, 'stopAt'> & { isPart: boolean; parts: PartCopy[]; to: string },
  ): Promise<{ type: string; removed: RemovedName[] }>;
  joinTexts(request: {
    pieces: TextPiece[];
    redaction: Redaction;
    patterns?: CustomPattern[];
    to: string;
  }): Promise<{ redacted: Record<string, number> }>;
}

export type NamedSpan = WholeSpan & { name: string };

export type JobInput<Name extends keyof Jobs> = Parameters<Jobs[Name]>[0];
export type JobOutput<Name extends keyof Jobs> = Awaited<ReturnType<Jobs[Name]>>;
