import { crc32 } from 'node:zlib';
import sharp from 'sharp';
import type { Picture, Size } from '../format';
import { animatedPicture } from './animation';
import { refuseHuge } from './size-limit';

const SIGNATURE = Buffer.from('89504e470d0a1a0a', 'hex');
const [CLEARS, RESTORES] = [1, 2];

interface Patch extends Size {
  left: number;
  top: number;
  delay: number;
  /** What becomes of its area before the next frame. */
  disposal: number;
  isBlended: boolean;
  data: Buffer[];
  /** Its `fcTL` chunk, unless it is a still picture that is no frame. */
  control?: Buffer;
}

export function pngChunk(type: string, data: Buffer): Buffer {
  const chunk = Buffer.alloc(data.length + 12);
  chunk.writeUInt32BE(data.length);
  chunk.write(type, 4, 'latin1');
  data.copy(chunk, 8);
  chunk.writeUInt32BE(crc32(chunk.subarray(4, -4)), data.length + 8);
  return chunk;
}

export function* pngChunks(png: Buffer): Iterable<[type: string, data: Buffer]> {
  for (let at = SIGNATURE.length; at + 12 <= png.length; at += png.readUInt32BE(at) + 12) {
    const type = png.toString('latin1', at + 4, at + 8);
    if (type === 'IEND') return;
    yield [type, png.subarray(at + 8, at + 8 + png.readUInt32BE(at))];
  }
}

const sizeAt = (data: Buffer, at: number) => ({
  width: data.readUInt32BE(at),
  height: data.readUInt32BE(at + 4),
});

const patchOf = (control: Buffer): Patch => ({
  ...sizeAt(control, 4),
  left: control.readUInt32BE(12),
  top: control.readUInt32BE(16),
  delay: control.readUInt16BE(20) / (control.readUInt16BE(22) || 100),
  disposal: control.readUInt8(24),
  isBlended: control.readUInt8(25) === 1,
  data: [],
  control,
});

/** Without pixels, it clears the patch's area. */
function paint(
  canvas: Buffer,
  canvasWidth: number,
  { left, top, width, height, isBlended }: Patch,
  pixels?: Buffer,
): void {
  for (let y = 0; y < height; y++) {
    const row = canvas.subarray(4 * ((top + y) * canvasWidth + left)).subarray(0, 4 * width);
    const over = pixels?.subarray(4 * y * width, 4 * (y + 1) * width);
    if (!over) row.fill(0);
    else if (!isBlended) over.copy(row);
    else
      for (let at = 0; at < row.length; at += 4) {
        const [upper, lower] = [
          over[at + 3] as number,
          ((row[at + 3] as number) * (255 - (over[at + 3] as number))) / 255,
        ];
        for (let channel = at; upper > 0 && channel < at + 3; channel++)
          row[channel] =
            ((over[channel] as number) * upper + (row[channel] as number) * lower) / (upper + lower);
        row[at + 3] = upper + lower;
      }
  }
}

/** Returns nothing for any other file than an animated PNG. */
function readApng(png: Buffer) {
  if (!png.subarray(0, 8).equals(SIGNATURE) || !png.includes('acTL')) return undefined;
  const shared = new Map<string, Buffer>();
  const patches: Patch[] = [];
  let plays = 0;
  for (const [type, data] of pngChunks(png)) {
    if (['IHDR', 'PLTE', 'tRNS'].includes(type)) shared.set(type, data);
    if (type === 'acTL') plays = data.readUInt32BE(4);
    if (type === 'fcTL') patches.push(patchOf(data));
    // A still picture that is no frame is shown by programs that play no animation.
    if (type === 'IDAT' && patches.length === 0) {
      const whole = { ...sizeAt(shared.get('IHDR') as Buffer, 0), left: 0, top: 0 };
      patches.push({ ...whole, delay: Infinity, disposal: CLEARS, isBlended: false, data: [] });
    }
    if (type === 'IDAT' || type === 'fdAT') patches.at(-1)?.data.push(data.subarray(type === 'fdAT' ? 4 : 0));
  }
  const header = shared.get('IHDR');
  const frames = patches.filter(({ data }) => data.length > 0);
  if (!header || frames.length < 2) return undefined;
  const size = sizeAt(header, 0);

  const pixelsOf = ({ width, height, left, top, data }: Patch) => {
    if (left + width > size.width || top + height > size.height)
      throw new Error('A frame lies outside the picture');
    const ownHeader = Buffer.from(header);
    ownHeader.writeUInt32BE(width, 0);
    ownHeader.writeUInt32BE(height, 4);
    const chunks = new Map([
      ...shared,
      ['IHDR', ownHeader],
      ['IDAT', Buffer.concat(data)],
      ['IEND', Buffer.alloc(0)],
    ]);
    const file = Buffer.concat([SIGNATURE, ...[...chunks].map((chunk) => pngChunk(...chunk))]);
    return sharp(file).toColourspace('srgb').ensureAlpha().raw({ depth: 'uchar' }).toBuffer();
  };
  return { size, frames, plays, pixelsOf };
}

/** libvips shows only the still picture of an animated PNG. Returns nothing for any other file. */
export function openApng(png: Buffer): Picture | undefined {
  const animation = readApng(png);
  if (!animation) return undefined;
  const { size, frames, pixelsOf } = animation;
  async function* play() {
    let canvas = Buffer.alloc(4 * size.width * size.height);
    for (const patch of frames) {
      const before = patch.disposal === RESTORES ? Buffer.from(canvas) : canvas;
      paint(canvas, size.width, patch, await pixelsOf(patch));
      yield canvas;
      canvas = before;
      if (patch.disposal === CLEARS) paint(canvas, size.width, patch);
    }
  }
  return animatedPicture({ ...size, delays: frames.map(({ delay }) => delay), play });
}

function integers(...values: number[]): Buffer {
  const bytes = Buffer.alloc(4 * values.length);
  for (const [at, value] of values.entries()) bytes.writeUInt32BE(value, 4 * at);
  return bytes;
}

/** Each frame's pixels, encoded again. Returns nothing for any other file than an animated PNG. */
export async function copyApng(png: Buffer): Promise<Buffer | undefined> {
  const animation = readApng(png);
  if (!animation) return undefined;
  const { size, frames, plays, pixelsOf } = animation;
  refuseHuge({ ...size, height: size.height * frames.length });
  const chunks = [
    // Eight bits for each of red, green, blue and alpha.
    pngChunk('IHDR', Buffer.concat([integers(size.width, size.height), Buffer.from([8, 6, 0, 0, 0])])),
    pngChunk('acTL', integers(frames.filter(({ control }) => control).length, plays)),
  ];
  let sequence = 0;
  for (const frame of frames) {
    const { width, height, control } = frame;
    const still = await sharp(await pixelsOf(frame), { raw: { width, height, channels: 4 } })
      .png()
      .toBuffer();
    const data = Buffer.concat(
      [...pngChunks(still)].flatMap(([type, bytes]) => (type === 'IDAT' ? bytes : [])),
    );
    if (control)
      chunks.push(pngChunk('fcTL', Buffer.concat([integers(sequence++), control.subarray(4, 26)])));
    chunks.push(
      frame === frames[0]
        ? pngChunk('IDAT', data)
        : pngChunk('fdAT', Buffer.concat([integers(sequence++), data])),
    );
  }
  return Buffer.concat([SIGNATURE, ...chunks, pngChunk('IEND', Buffer.alloc(0))]);
}
