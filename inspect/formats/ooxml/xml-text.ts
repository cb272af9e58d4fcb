import { ParagraphWriter, searchOnly, type TextOutput } from '../paragraph-writer';
import type { SheetWriter } from '../sheet-writer';
import { asDigits, type MarkupListener, readMarkup } from '../text/markup';
import { RunLooks, type WordStyles } from './hidden-runs';
import { cellListener } from './sheets';

const SHEET_MARGIN = /^(odd|even|first)(header|footer)$/;
/** In a sheet's header or footer: a font, a colour, a size, or a place or field such as `&C`. */
const MARGIN_CODE = /&("[^"]*"|K[\w+-]{6}|\d{1,3}|[A-Z])/g;
const TEXT_ELEMENTS = new Set(['t', 'text']);
const LINE_ELEMENTS = new Set(['p', 'br', 'cr', 'si', 'c', 'text']);
/** Variables, choices, tips, cached values and who made a change. Other attributes are measures and ids. */
const DATA_ATTRIBUTE =
  /^(val|v|name|title|tooltip|alt|prompt|error|displaytext|author|userid|connection|url)$/;
const SHORTEST_VALUE = 7;
/** Second copies, which are only searched: a drawing again for old readers, and the pronunciation of Japanese text. */
const REPEATS = new Set(['fallback', 'rph']);
/** A picture's description, WordArt, a field's instruction and a sheet's name, as element and attribute. */
const TEXT_ATTRIBUTES = new Set([
  'docpr descr',
  'cnvpr descr',
  'textpath string',
  'fldsimple instr',
  'sheet name',
]);
const TEMPLATE_ROOTS = /^(sldlayout|sldmaster|notesmaster|handoutmaster)$/;

/** Symbol fonts keep digits at their ASCII places, in a private range. */
const symbolOf = (code: string) =>
  String.fromCharCode(Number.parseInt(code, 16) & 0xff).replace(/[^ -9]/, ' ');

/** The text of one XML file of a Word, Excel, PowerPoint or Visio document. */
export async function readOfficeXml(
  chunks: AsyncIterable<string> | Iterable<string>,
  out: TextOutput,
  {
    sheet,
    word,
  }: { sheet?: SheetWriter; word?: { styles: WordStyles; noteHidden(text: string): void } } = {},
): Promise<void> {
  const [shown, unshown] = [new ParagraphWriter(out), new ParagraphWriter(searchOnly(out))];
  let root: string | undefined;
  let element = '';
  let repeatDepth = 0;
  // In a slide's template, a placeholder holds a prompt that nobody sees. Footers and headers are the exception.
  let isPrompt = false;
  let value = '';
  /** Formulas, properties and whatever else stands between tags. */
  let other = '';
  let link = { target: '', isExternal: false };

  let [isInRun, isHiddenRun] = [false, false];
  const looks = word && new RunLooks(word.styles);
  let hiddenText = '';
  const lines = () => (repeatDepth > 0 || isPrompt ? unshown : shown);

  const listener: MarkupListener = {
    open(name) {
      root ??= name;
      looks?.open(name);
      element = name;
      if (REPEATS.has(name)) repeatDepth++;
      if (name === 'r' || name === 'vanish') isHiddenRun = name === 'vanish';
      isInRun ||= name === 'r';
      if (name === 'tr') lines().startRow();
      if (name === 'ph') isPrompt = TEMPLATE_ROOTS.test(root);
      if (name === 'relationship') link = { target: '', isExternal: false };
    },
    attribute(name, text) {
      looks?.attribute(name, text);
      if (element === 'sym' && name === 'char') lines().text(symbolOf(text));
      if (element === 'ph' && name === 'type' && /^(ftr|hdr)$/.test(text)) isPrompt = false;
      if (element === 'vanish' && /^(0|false|off)$/.test(text)) isHiddenRun = false;
      if (name === 'target') link.target = text;
      if (name === 'targetmode') link.isExternal = text === 'External';
      if (TEXT_ATTRIBUTES.has(`${element} ${name}`))
        lines().aside(`\n${text}\n`, element === 'textpath' || element === 'sheet');
      else if (text.length >= SHORTEST_VALUE && DATA_ATTRIBUTE.test(name)) out.search(`${text}\n`);
    },
    close(name) {
      looks?.close(name);
      if (name === 'p' && hiddenText) word?.noteHidden(hiddenText);
      if (name === 'p') hiddenText = '';
      if (other) out.search(`${asDigits(other)}\n`);
      if (name === 'nobreakhyphen') lines().text('-');
      if (name === 'relationship' && link.isExternal) out.write(`${link.target}\n`, false);
      if (value) lines().paragraph(name === 'v' ? asDigits(value) : value.replace(MARGIN_CODE, ' '));
      if (LINE_ELEMENTS.has(name) || name === 'sp') lines().endParagraph();
      if (name === 'tab' && isInRun) lines().text('\t');
      if (name === 'r') isInRun = false;
      if (name === 'tc') lines().endCell();
      if (name === 'tr') lines().endRow();
      if (name === 'fldchar') lines().aside('\n');
      if (REPEATS.has(name)) repeatDepth = Math.max(0, repeatDepth - 1);
      if (name === 'sp') isPrompt = false;
      [element, value, other] = ['', '', ''];
    },
    text(text) {
      const isHidden = element === 't' && (isHiddenRun || looks?.isHidden);
      if (isHidden && repeatDepth === 0) hiddenText += text;
      if (element === 'instrtext') lines().aside(text);
      else if (element === 'deltext' || isHidden) lines().hidden(text);
      else if (TEXT_ELEMENTS.has(element)) lines().text(text);
      else if (element === 'v' || SHEET_MARGIN.test(element)) value += text;
      else other += text;
    },
  };
  await readMarkup(chunks, 'xml', sheet ? cellListener(sheet, listener) : listener);
  sheet?.endRow();
  shown.endRow();
  unshown.endRow();
}
