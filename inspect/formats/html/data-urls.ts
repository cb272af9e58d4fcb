import type { PartWriter } from '../format';
import { readMarkup } from '../text/markup';

/** Those of flat OpenDocument, Word 2003 XML and flat Open XML. */
const BASE64_ELEMENTS = ['binary-data', 'bindata', 'binarydata'];
const IN_STYLE = /url\(\s*(?:"(data:[^"]*)|'(data:[^']*)|(data:[^)]*))/gi;
const IN_SOURCE_SET = /data:\S*[^\s,]/gi;

const urlsInStyle = (style: string) =>
  [...style.matchAll(IN_STYLE)].map((match) => match[1] ?? match[2] ?? match[3] ?? '');

function urlsInAttribute(name: string, value: string): string[] {
  if (name === 'style') return urlsInStyle(value);
  if (name === 'srcset') return value.match(IN_SOURCE_SET) ?? [];
  // A browser drops tabs and line breaks within a URL, and control characters before it.
  const url = value.replace(/[\t\n\r]|^[^!-~]+/g, '');
  return /^data:/i.test(url) ? [url] : [];
}

/** RFC 2397. */
export function decodeDataUrl(url: string): Buffer | undefined {
  const comma = url.indexOf(',');
  if (comma < 0) return undefined;
  const bytes = Buffer.from(url.slice(comma + 1))
    .toString('latin1')
    .replace(/%([\da-f]{2})/gi, (_escape, hex: string) => String.fromCharCode(Number.parseInt(hex, 16)));
  return Buffer.from(bytes, /;\s*base64\s*$/i.test(url.slice(0, comma)) ? 'base64' : 'latin1');
}

/** Takes out the `data:` URLs in attributes and style sheets, and the files in flat office XML. Those that a script puts together are not seen. */
export async function unpackDataUrls(
  chunks: AsyncIterable<string>,
  dialect: 'html' | 'xml',
  parts: PartWriter,
): Promise<void> {
  let urls: string[] = [];
  let collected: { element: string; text: string } | undefined;
  let count = 0;

  async function addFound() {
    for (const url of urls.splice(0)) {
      const bytes = decodeDataUrl(url);
      // A browser shows it as a page even if it starts with words.
      const declaredType = /^\s*data:\s*text\/html/i.test(url) ? 'text/html' : undefined;
      if (bytes?.length) await parts.add(`(data URL ${++count})`, bytes, { declaredType });
    }
  }
  async function* addingAsFound() {
    for await (const chunk of chunks) {
      yield chunk;
      await addFound();
    }
  }
  const endElement = () => {
    if (collected)
      urls = urls.concat(
        collected.element === 'style' ? urlsInStyle(collected.text) : `data:;base64,${collected.text}`,
      );
    collected = undefined;
  };

  await readMarkup(addingAsFound(), dialect, {
    open(name) {
      if (name === 'style' || BASE64_ELEMENTS.includes(name)) collected ??= { element: name, text: '' };
    },
    attribute(name, value) {
      for (const url of urlsInAttribute(name, value)) urls.push(url);
    },
    text(text) {
      if (collected) collected.text += text;
    },
    close: endElement,
  });
  endElement();
  await addFound();
}
