import type { ImageCategory } from '../../../core/contract/vocabulary';

export type CategoryScores = Partial<Record<ImageCategory, number>>;

export const THUMBNAIL_SIDE = 32;
export const THUMBNAIL_BYTES = THUMBNAIL_SIDE ** 2 * 3;

export interface Frame {
  /** Of its pixels. It names the JPEG, where one was asked for. */
  digest: string;
  /** The built-in model's. */
  scores?: CategoryScores;
  /** With a JPEG: its RGB pixels at `THUMBNAIL_SIDE`, in base64. */
  thumbnail?: string;
}

export interface RenderedPictures {
  /** Without repeats. */
  frames: Frame[];
  framesAnalysed: number;
  framesTotal: number;
}
