import { ParagraphWriter, type TextOutput } from '../paragraph-writer';
import { readMarkup } from '../text/markup';

/** These can start and end in the middle of a word. Every other element ends a line. */
export const INLINE = new Set(
  'a abbr b bdi bdo big cite code del em font i ins kbd label mark nobr q s samp small span strike strong sub sup time tspan tt u var wbr'.split(
    ' ',
  ),
);
/** So does an element of the page's own making. */
const isInline = (name: string) => INLINE.has(name) || name.includes('-');
const TEXT_ATTRIBUTES = new Set(['alt', 'title', 'value', 'placeholder', 'content', 'aria-label', 'srcdoc']);
const HIDING_STYLE = /display\s*:\s*none|font-size\s*:\s*0(?![.\d]*[1-9])/i;
const MAX_WAITING_LINKS = 100;

/** The text of HTML or SVG, with link targets, scripts and comments, where keys get left. Style sheets and data are only searched. */
export async function readWebPage(
  chunks: AsyncIterable<string> | Iterable<string>,
  dialect: 'html' | 'xml',
  out: TextOutput,
): Promise<void> {
  const lines = new ParagraphWriter(out);
  let element = '';
  /** The inline element that hides its text. */
  let hiding: string | undefined;
  // A link can start inside a word, so its target waits for the end of the line.
  const links: string[] = [];
  const endLine = () => {
    hiding = undefined;
    for (const link of links.splice(0)) lines.aside(`\n${link}`);
    lines.endParagraph();
  };
  let cells = 0;
  const startRow = () => {
    cells = 0;
    lines.startRow();
  };

  await readMarkup(chunks, dialect, {
    open(name) {
      element = name;
      if (name === 'script') lines.aside('\n');
      if (name === 'tr') startRow();
      else if (/^t[dh]$/.test(name)) lines.endCell(cells++ === 0 ? 0 : 1);
      else if (!isInline(name) || links.length >= MAX_WAITING_LINKS) endLine();
    },
    close(name) {
      element = '';
      if (name === hiding) hiding = undefined;
      if (name === 'tr' || name === 'table') lines.endRow();
      if (!isInline(name)) endLine();
    },
    attribute(name, value) {
      if (/^\s*data:/i.test(value)) return;
      if (isInline(element) && (name === 'hidden' || (name === 'style' && HIDING_STYLE.test(value))))
        hiding ??= element;
      if (name === 'srcdoc') out.search(`${value.replace(/<[^<>]*>/g, '')}\n`);
      if (TEXT_ATTRIBUTES.has(name)) lines.aside(`\n${value}`);
      else if (element === 'a' && name === 'href' && /^\s*\w+:/.test(value)) links.push(value);
      else if (/^(data-|on|label$|action$)/.test(name) && !/^[\d\s.,-]{24,}$/.test(value))
        out.search(`${value}\n`);
    },
    text(text) {
      if (element === 'style')
        return void out.search(`${text.match(/"[^"]*"|'[^']*'/g)?.join('\n') ?? ''}\n`);
      // An address that links to itself is there once.
      if (element === 'a' && links.at(-1)?.replace(/^(mailto|tel):/i, '') === text.trim()) links.pop();
      if (element === 'script') lines.aside(text);
      else if (hiding) lines.hidden(text);
      else lines.text(text);
    },
    comment: (text) => lines.aside(`\n${text}`),
  });
  endLine();
  lines.endRow();
}
