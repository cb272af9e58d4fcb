// Reads XML, and writes what a set of rules keeps of it as new XML: without comments, instructions or a document type.
import { Parser } from 'htmlparser2';
import { KB } from '../../../core/contract/limits';
import { Failure } from '../../failure';

export interface XmlName {
  /** With its prefix. */
  qualified: string;
  name: string;
  /** Empty for none. */
  namespace: string;
}

export interface XmlAttribute extends XmlName {
  value: string;
}

/** The rules may change all of this until the element has closed, so a child can decide about its ancestors. */
export interface XmlElement extends XmlName {
  parent?: XmlElement;
  /** Without the declarations of namespaces. */
  attributes: XmlAttribute[];
  /** An unwrapped element leaves its content in its place. */
  fate: 'keep' | 'drop' | 'unwrap';
  keptChildren: number;
  /** Set by a child, it drops what the element holds so far. */
  dropsEarlierContent?: boolean;
}

export interface XmlRules {
  /** Called first, and for every element. */
  visit?(element: XmlElement): void;
  /** Not called within an element that is dropped. */
  open?(element: XmlElement): void;
  /** What to write for the text between two children that are kept. */
  text?(element: XmlElement, text: string): string;
  close?(element: XmlElement): void;
}

const MAX_DEPTH = 500;
const NAME = /^[\p{L}_][\p{L}\p{N}_.-]*(:[\p{L}_][\p{L}\p{N}_.-]*)?$/u;
const ESCAPES: Record<string, string> = { '&': '&amp;', '<': '&lt;', '>': '&gt;', '"': '&quot;' };
const NOT_IN_TEXT = /[&<>]|[^\t\n\r -\ufffd]/g;
const NOT_IN_VALUE = /[&<>"]|[^ -\ufffd]/g;

const escapeText = (text: string) => text.replace(NOT_IN_TEXT, (character) => ESCAPES[character] ?? '');
export const escapeValue = (value: string): string =>
  value.replace(NOT_IN_VALUE, (character) => ESCAPES[character] ?? (character === '\n' ? '&#10;' : ' '));

export const attributeOf = ({ attributes }: XmlElement, name: string): string | undefined =>
  attributes.find((attribute) => attribute.name === name)?.value;

export function dropAttributes(element: XmlElement, isDropped: (attribute: XmlAttribute) => boolean): void {
  element.attributes = element.attributes.filter((attribute) => !isDropped(attribute));
}

export function ancestorOf({ parent }: XmlElement, name: string): XmlElement | undefined {
  return !parent || parent.name === name ? parent : ancestorOf(parent, name);
}

class Frame {
  /** Joined strings take many times the memory of their bytes, so a long one is set aside. */
  readonly chunks: Buffer[] = [];
  tail = '';
  text = '';

  constructor(
    readonly namespaces: ReadonlyMap<string, string>,
    readonly element?: XmlElement,
    readonly declarations = '',
  ) {}

  write(markup: string): void {
    this.tail += markup;
    if (this.tail.length > 64 * KB) this.setAside();
  }

  writeContentOf(child: Frame): void {
    if (child.chunks.length > 0) this.setAside();
    for (const chunk of child.chunks) this.chunks.push(chunk);
    this.write(child.tail);
  }

  setAside(): Buffer[] {
    this.chunks.push(Buffer.from(this.tail));
    this.tail = '';
    return this.chunks;
  }
}

function openFrame(parent: Frame, qualified: string, written: Record<string, string>): Frame {
  let [{ namespaces }, declarations] = [parent, ''];
  const names = Object.keys(written).filter((name) => NAME.test(name));
  const isDeclaration = (name: string) => name === 'xmlns' || name.startsWith('xmlns:');
  for (const name of names.filter(isDeclaration)) {
    namespaces = new Map(namespaces).set(name.slice('xmlns:'.length), written[name] as string);
    declarations += ` ${name}="${escapeValue(written[name] as string)}"`;
    if (namespaces.size > MAX_DEPTH) throw new Failure('limit_exceeded', 'The XML has too many namespaces.');
  }
  const attributes: XmlAttribute[] = [];
  for (const name of names) {
    const colon = name.indexOf(':');
    const namespace = colon < 0 ? '' : namespaces.get(name.slice(0, colon));
    if (namespace !== undefined && name !== 'xmlns')
      attributes.push({
        qualified: name,
        name: name.slice(colon + 1),
        namespace,
        value: written[name] as string,
      });
  }
  const colon = qualified.indexOf(':');
  const namespace = namespaces.get(qualified.slice(0, Math.max(0, colon)));
  const isKept = parent.element?.fate !== 'drop' && namespace !== undefined && NAME.test(qualified);
  const element: XmlElement = {
    qualified,
    name: qualified.slice(colon + 1),
    namespace: namespace ?? '',
    parent: parent.element,
    attributes,
    fate: isKept ? 'keep' : 'drop',
    keptChildren: 0,
  };
  return new Frame(namespaces, element, declarations);
}

const BUILT_IN = new Map([
  ['', ''],
  ['xml', 'http://www.w3.org/XML/1998/namespace'],
]);

/** The new XML in UTF-8, without a declaration. Of several roots, only the last is kept. */
export async function rewriteXml(
  chunks: AsyncIterable<string> | Iterable<string>,
  rules: XmlRules,
): Promise<Buffer> {
  const frames = [new Frame(BUILT_IN)];
  const top = () => frames.at(-1) as Frame;

  function writeText(frame: Frame): void {
    const { element, text } = frame;
    frame.text = '';
    if (text && element) frame.write(escapeText(rules.text ? rules.text(element, text) : text));
  }

  function close(frame: Frame, element: XmlElement): void {
    if (element.fate !== 'drop') writeText(frame);
    if (element.fate !== 'drop') rules.close?.(element);
    if (element.fate === 'drop') return;
    if (!element.parent) frames[0] = new Frame(BUILT_IN);
    else element.parent.keptChildren++;
    const parent = top();
    writeText(parent);
    if (element.parent?.dropsEarlierContent) [parent.chunks.length, parent.tail] = [0, ''];
    if (element.fate === 'unwrap') return void parent.writeContentOf(frame);
    let tag = `<${element.qualified}${frame.declarations}`;
    for (const { qualified, value } of element.attributes) tag += ` ${qualified}="${escapeValue(value)}"`;
    if (frame.tail === '' && frame.chunks.length === 0) return void parent.write(`${tag}/>`);
    parent.write(`${tag}>`);
    parent.writeContentOf(frame);
    parent.write(`</${element.qualified}>`);
  }

  const parser = new Parser(
    {
      onopentag(name, attributes) {
        const frame = openFrame(top(), name, attributes);
        if (frames.push(frame) > MAX_DEPTH) throw new Failure('limit_exceeded', 'The XML nests too deeply.');
        rules.visit?.(frame.element as XmlElement);
        if (frame.element?.fate === 'keep') rules.open?.(frame.element);
      },
      ontext(text) {
        top().text += text;
      },
      onclosetag() {
        const frame = frames.pop() as Frame;
        close(frame, frame.element as XmlElement);
      },
    },
    { xmlMode: true },
  );
  for await (const chunk of chunks) parser.write(chunk);
  if (frames.length > 1) throw new Failure('unreadable', 'The XML breaks off.');
  return Buffer.concat(top().setAside());
}
