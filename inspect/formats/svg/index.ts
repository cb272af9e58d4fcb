import type { Format, PartFile, Picture, Size } from '../format';
import { unpackDataUrls } from '../html/data-urls';
import { readWebPage } from '../html/page-text';
import { findDrawingTraits } from '../html/scripts';
import { markupStartOf, textStartOf } from '../sniff';
import { decodeFile } from '../text/decode';

/** A drawing has no pixels of its own, so a large one is drawn smaller. */
const MAX_SIDE = 1920;
/** What a browser gives a drawing that states no size. */
const DEFAULT_SIZE = { width: 300, height: 150 };

/** Draws what covered `drawn` at `size`. */
function resized(markup: string, drawn: Size, size: Size): Buffer {
  const sized = markup.replace(/<((?:\w+:)?svg)(\s[^<>]*)?>/, (_tag, name: string, attributes = '') => {
    const others = attributes.replace(/\s(width|height)\s*=\s*("[^"]*"|'[^']*')/g, '');
    const viewBox = /\sviewBox\s*=/.test(others) ? '' : ` viewBox="0 0 ${drawn.width} ${drawn.height}"`;
    return `<${name} width="${size.width}" height="${size.height}"${viewBox}${others}>`;
  });
  return Buffer.from(sized);
}

async function open(file: PartFile): Promise<Picture> {
  const { openWithSharp } = await import('../pictures/sharp-picture');
  let markup = '';
  for await (const chunk of decodeFile(file)) markup += chunk;
  // It is UTF-8 from here on, whatever its declaration says.
  markup = markup.trimStart().replace(/^<\?xml\s[^>]*>/, '');
  const picture = await openWithSharp(Buffer.from(markup)).catch(() => undefined);
  const stated = await picture?.frame(0);
  // Past its own limit of 100 million pixels a side, libvips reports 1.
  const drawn = stated && Math.min(stated.width, stated.height) > 1 ? stated : DEFAULT_SIZE;
  const scale = Math.min(1, MAX_SIDE / Math.max(drawn.width, drawn.height));
  if (picture && drawn === stated && scale === 1) return picture;
  return openWithSharp(
    resized(markup, drawn, {
      width: Math.ceil(drawn.width * scale),
      height: Math.ceil(drawn.height * scale),
    }),
  );
}

export const svg: Format = {
  identify: async ({ head }) =>
    (await markupStartOf(head)).root === 'svg' && (await textStartOf(head))
      ? { type: 'svg', mediaType: 'image/svg+xml' }
      : undefined,
  unpack: (file, parts) => unpackDataUrls(decodeFile(file), 'xml', parts),
  findTraits: findDrawingTraits,
  readText: (file, text) => readWebPage(decodeFile(file), 'xml', text),
  rebuild: async (file, context) => (await import('./copy')).copySvg(file, context),
  readPictures: async (file, pictures) => pictures.add(await open(file)),
};
