import { Tokenizer } from 'htmlparser2';

/** Names arrive in lower case and apart from their namespace prefix. */
export interface MarkupListener {
  open(name: string, prefix: string): void;
  /** XML tells `type` from `TYPE`, so `spelling` is the whole name as it was written. */
  attribute(name: string, value: string, prefix: string, spelling: string): void;
  close(name: string): void;
  text(text: string): void;
  comment?(text: string): void;
  /** It also arrives as text. */
  cdata?(text: string): void;
}

/** `html` lets any tag close itself, as XHTML does. In `browser`, `<style/>` opens a style sheet. */
export type Dialect = 'xml' | 'html' | 'browser';

/** Drives htmlparser2's tokenizer directly: its parser keeps a stack that takes quadratic time on deep nesting. */
export async function readMarkup(
  chunks: AsyncIterable<string> | Iterable<string>,
  dialect: Dialect,
  listener: MarkupListener,
): Promise<void> {
  let held = '';
  let heldFrom = 0;
  let element = '';
  let prefix = '';
  let attribute = { name: '', value: '', spelling: '' };

  const take = (start: number, end: number) => {
    const section = held.slice(start - heldFrom, end - heldFrom);
    held = held.slice(end - heldFrom);
    heldFrom = end;
    return section;
  };
  const takeName = (start: number, end: number) => {
    const name = take(start, end).toLowerCase();
    const colon = name.indexOf(':');
    prefix = colon < 0 ? '' : name.slice(0, colon);
    return name.slice(colon + 1);
  };

  const tokenizer = new Tokenizer(
    { xmlMode: dialect === 'xml', recognizeSelfClosing: dialect !== 'browser' },
    {
      onopentagname(start, end) {
        element = takeName(start, end);
        listener.open(element, prefix);
      },
      onattribname(start, end) {
        const spelling = held.slice(start - heldFrom, end - heldFrom);
        attribute = { name: takeName(start, end), value: '', spelling };
      },
      onattribdata(start, end) {
        attribute.value += take(start, end);
      },
      onattribentity(codePoint) {
        attribute.value += String.fromCodePoint(codePoint);
      },
      onattribend: () => listener.attribute(attribute.name, attribute.value, prefix, attribute.spelling),
      onselfclosingtag() {
        if (dialect !== 'browser') listener.close(element);
      },
      onclosetag: (start, end) => listener.close(takeName(start, end)),
      ontext: (start, end) => listener.text(take(start, end)),
      ontextentity: (codePoint) => listener.text(String.fromCodePoint(codePoint)),
      oncdata(start, end, trailing) {
        const text = take(start, end - trailing);
        listener.cdata?.(text);
        listener.text(text);
      },
      oncomment: (start, end, trailing) => listener.comment?.(take(start, end - trailing)),
      ondeclaration: take,
      onprocessinginstruction: take,
      onopentagend() {},
      onend() {},
    },
  );
  for await (const chunk of chunks) {
    held += chunk;
    tokenizer.write(chunk);
  }
  tokenizer.end();
}

/** Spreadsheets store a long number as `4.111111111111111E+15`. */
export const asDigits = (number: string): string =>
  /^-?\d(\.\d+)?e\+?(1\d|20)$/i.test(number) ? String(Number(number)) : number;
