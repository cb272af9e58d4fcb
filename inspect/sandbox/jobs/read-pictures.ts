import { createHash } from 'node:crypto';
import { mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import sharp, { type Sharp } from 'sharp';
import type { GapReason } from '../../../core/contract/vocabulary';
import { chosenFrames, decodeOpaque, toJpeg, toSquare } from '../../engines/images/frames';
import { type Frame, type RenderedPictures, THUMBNAIL_SIDE } from '../../engines/images/types';
import { outOfTime, reportOf } from '../../failure';
import type { PictureWriter, Size } from '../../formats/format';
import { MIN_PICTURE_PIXELS } from '../../limits';
import type { FailureReport, Jobs } from '../protocol';
import { formatAt, openFile } from './identify';

/** With Rekognition the model is needed only to rank pictures, which most files have too few for. */
const score = async (pixels: Buffer) => (await import('../../engines/images/nsfw-model')).scorePixels(pixels);

export const scoreJpeg: Jobs['scoreJpeg'] = async (path) => score(await toSquare(sharp(readFileSync(path))));

export const readPictures: Jobs['readPictures'] = async ({
  file,
  format,
  stopAt,
  skipsTiny,
  jpegDir,
  budget,
}) => {
  const frames = new Map<string, Frame>();
  const counts: Omit<RenderedPictures, 'frames'> = { framesAnalysed: 0, framesTotal: 0 };
  const gaps = new Set<GapReason>();

  async function addFrame(frame: Sharp, size: Size): Promise<void> {
    const bytes = await (jpegDir ? toJpeg(frame, size) : toSquare(frame));
    const digest = createHash('sha256').update(bytes).digest('hex');
    if (frames.has(digest)) return;
    if (!jpegDir) return void frames.set(digest, { digest, scores: await score(bytes) });
    mkdirSync(jpegDir, { recursive: true });
    writeFileSync(join(jpegDir, digest), bytes);
    const thumbnail = await toSquare(sharp(bytes), THUMBNAIL_SIDE);
    frames.set(digest, { digest, thumbnail: thumbnail.toString('base64') });
  }

  const pictures: PictureWriter = {
    async add(picture) {
      try {
        if (picture.frameCount === 0) throw new Error('No frame');
        const before = counts.framesAnalysed;
        const { indexes, isAll } = await chosenFrames(picture, Math.max(1, budget - counts.framesAnalysed));
        if (!isAll) gaps.add('budget');
        for (const index of indexes) {
          if (Date.now() > stopAt) throw outOfTime();
          const frame = await picture.frame(index);
          if (skipsTiny && Math.max(frame.width, frame.height) < MIN_PICTURE_PIXELS) continue;
          if (counts.framesAnalysed >= budget) return void gaps.add('budget');
          await addFrame(await decodeOpaque(frame), frame);
          if (counts.framesAnalysed++ === before) counts.framesTotal += picture.frameCount;
        }
      } finally {
        picture.close?.();
      }
    },
    gap: (reason) => void gaps.add(reason),
  };

  let failure: FailureReport | undefined;
  try {
    await formatAt(format).readPictures?.(openFile(file), pictures);
  } catch (error) {
    failure = reportOf(
      error,
      'The image is damaged, or uses a variant of its format that cannot be decoded.',
    );
  }
  return { frames: [...frames.values()], ...counts, gaps: [...gaps], failure };
};
