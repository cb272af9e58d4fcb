import { chosenFrames, decodeOpaque } from '../../engines/images/frames';
import type { PictureWriter } from '../../formats/format';
import { PREVIEW_LIMITS } from '../../preview/limits';
import type { Jobs } from '../protocol';
import { formatAt, openFile } from './identify';

export const drawPreview: Jobs['drawPreview'] = async ({ file, format, most }) => {
  const pictures: string[] = [];
  const side = PREVIEW_LIMITS.pixels;
  const writer: PictureWriter = {
    async add(picture) {
      try {
        for (const index of (await chosenFrames(picture, most - pictures.length)).indexes) {
          const frame = await decodeOpaque(await picture.frame(index));
          const jpeg = frame
            .resize(side, side, { fit: 'inside', withoutEnlargement: true })
            .jpeg({ quality: 70 });
          pictures.push((await jpeg.toBuffer()).toString('base64'));
        }
      } finally {
        picture.close?.();
      }
    },
    gap() {},
  };
  const { drawPages, readPictures } = formatAt(format);
  await (drawPages ? drawPages(openFile(file), writer, most) : readPictures?.(openFile(file), writer));
  return { pictures, gaps: [] };
};
