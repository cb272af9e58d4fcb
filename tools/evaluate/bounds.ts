// Small files that are made to cost much.

import { gzipSync } from 'node:zlib';
import sharp from 'sharp';
import { KB } from '../../core/contract/limits';
import { seededRandom } from '../train/regression';
import { printed } from './printed-pictures';
import { startSubject } from './subject';
import type { Figure } from './tally';
import { usageDuring } from './usage';

const MOST_SECONDS = 20;

const random = seededRandom(2701);

/** Each differs visibly from the others, and packs to almost nothing. */
function tinyPictures(count: number): Promise<Buffer[]> {
  const raw = { width: 4, height: 4, channels: 1 } as const;
  const blocks = () => Buffer.alloc(16).map(() => (random() < 0.5 ? 0 : 255));
  return Promise.all(
    Array.from({ length: count }, () =>
      sharp(blocks(), { raw }).resize(32, 32, { kernel: 'nearest' }).png({ colours: 2 }).toBuffer(),
    ),
  );
}

/** Each shows a word or two, so that OCR has to read it. */
const notes = (count: number): Promise<Buffer[]> =>
  Promise.all(
    Array.from({ length: count }, async (_, index) =>
      sharp(await printed([`Order ${4e11 + index * 987_654_321}`], { dpi: 96 }))
        .threshold()
        .png({ colours: 2 })
        .toBuffer(),
    ),
  );

const joined = (pictures: Buffer[]) => sharp(pictures, { join: { animated: true } });

const inMail = (pictures: Buffer[]): Buffer =>
  gzipSync(
    `MIME-Version: 1.0\nContent-Type: multipart/mixed; boundary=b\n\n${pictures
      .map((picture) => `--b\nContent-Transfer-Encoding: base64\n\n${picture.toString('base64')}\n`)
      .join('')}--b--\n`,
  );

const FILES: Record<string, () => Promise<Buffer>> = {
  'A TIFF of 300 tiny pages': async () =>
    joined(await tinyPictures(300))
      .toColourspace('b-w')
      .tiff({ compression: 'deflate' })
      .toBuffer(),
  'A GIF of 700 tiny frames': async () =>
    joined(await tinyPictures(700))
      .gif()
      .toBuffer(),
  'A packed mail of 1,000 tiny pictures': async () => inMail(await tinyPictures(1000)),
  'A packed mail of 150 pictures of a number': async () => inMail(await notes(150)),
  'A picture with 2,000 packed files in it': async () =>
    Buffer.concat([
      ...(await tinyPictures(1)),
      ...Array.from({ length: 2000 }, (_, index) => gzipSync(`${index}`)).flatMap((file) => [
        Buffer.from('x'),
        file,
      ]),
    ]),
  'A picture with 500 starts of archives in it': async () =>
    Buffer.concat([
      ...(await tinyPictures(1)),
      ...Array.from({ length: 500 }, (_, index) =>
        Buffer.from(`x\xfd7zXZ\0\0\0\xff\x12\xd9\x41${index}`, 'latin1'),
      ),
    ]),
};

export async function* boundFigures(): AsyncIterable<Figure> {
  const subject = startSubject();
  try {
    for (const [name, make] of Object.entries(FILES)) {
      const file = await make();
      subject.store(file);
      const { seconds } = await usageDuring(() => subject.analyseStored());
      yield {
        name: `${name}, ${Math.round(file.length / KB)} KB`,
        value: `${seconds.toFixed(1)} CPU seconds`,
        isMet: seconds <= MOST_SECONDS,
      };
    }
  } finally {
    await subject.stop();
  }
}
