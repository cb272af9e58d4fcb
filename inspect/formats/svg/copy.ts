// A drawing's safe copy is new XML, of the elements and attributes that only draw.
import { createHash } from 'node:crypto';
import { MB } from '../../../core/contract/limits';
import { Failure } from '../../failure';
import type { CopyContext, PartFile, Rebuilt } from '../format';
import { decodeDataUrl } from '../html/data-urls';
import { isWebLink } from '../links';
import { decodeFile } from '../text/decode';
import { expandEntities } from '../text/document-type';
import { attributeOf, rewriteXml, type XmlElement } from '../text/rewrite-xml';
import { ANIMATIONS, ATTRIBUTES, ELEMENTS, HTML_ELEMENTS, WITH_TEXT } from './allowed';
import { copyCss } from './copy-css';

const MAX_BYTES = 50 * MB;
const [SVG, HTML] = ['http://www.w3.org/2000/svg', 'http://www.w3.org/1999/xhtml'];
const ATTRIBUTE_NAMESPACES = ['', 'http://www.w3.org/1999/xlink', 'http://www.w3.org/XML/1998/namespace'];
const PICTURES = ['image', 'feImage'];

function isAllowed(element: XmlElement): boolean {
  const { name, namespace, parent } = element;
  // A child would cut a style sheet in two, whose halves could each look harmless.
  if (parent?.name === 'style' || parent?.name === 'title') return false;
  if (namespace === HTML)
    return HTML_ELEMENTS.has(name) && (parent?.name === 'foreignObject' || parent?.namespace === HTML);
  if ((namespace !== SVG && namespace !== '') || parent?.namespace === HTML) return false;
  if (!parent) return name === 'svg';
  // An animation could set a link, or a handler.
  const animated = ANIMATIONS.has(name) ? attributeOf(element, 'attributeName') : undefined;
  return ELEMENTS.has(name) && (animated === undefined || ATTRIBUTES.has(animated));
}

function copyLink({ name }: XmlElement, link: string, context: CopyContext): string | undefined {
  const target = link.replace(/[\t\n\r]|^[^!-~]+/g, '');
  if (target.startsWith('#')) return target;
  if (name === 'a') return isWebLink(target) ? target : undefined;
  const bytes = PICTURES.includes(name) && /^data:/i.test(target) && decodeDataUrl(target);
  if (!bytes) return void (target && context.noteRemoved('external_content'));
  const { type, content } = context.copyOfPart({
    digest: createHash('sha256').update(bytes).digest('base64'),
  });
  return `data:image/${type === 'svg' ? 'svg+xml' : type};base64,${Buffer.from(content).toString('base64')}`;
}

function copyElement(element: XmlElement, context: CopyContext): void {
  if (!isAllowed(element)) {
    if (element.name === 'metadata' || element.name === 'desc') context.noteRemoved('metadata');
    if (element.namespace === HTML) context.noteRemoved('html');
    // A link or an unknown element in a label still shows its words.
    const showsWords = element.parent?.namespace === HTML && /^(a|label|center|mark)$/.test(element.name);
    element.fate = showsWords ? 'unwrap' : 'drop';
    return;
  }
  element.attributes = element.attributes.flatMap((attribute) => {
    const { name, namespace } = attribute;
    if (!ATTRIBUTE_NAMESPACES.includes(namespace)) return [];
    const copyValue = () => (ATTRIBUTES.has(name) ? copyCss(attribute.value, context) : undefined);
    const value = name === 'href' ? copyLink(element, attribute.value, context) : copyValue();
    return value === undefined ? [] : { ...attribute, value };
  });
}

export async function copySvg(file: PartFile, context: CopyContext): Promise<Rebuilt> {
  if (file.sizeBytes > MAX_BYTES) throw new Failure('limit_exceeded', 'The drawing is too large to copy.');
  const chunks = expandEntities(decodeFile(file), { add() {}, addDormant() {} });
  const xml = await rewriteXml(chunks, {
    open: (element) => copyElement(element, context),
    text({ name, namespace }, text) {
      if (name === 'style') return copyCss(text, context);
      return WITH_TEXT.has(name) || name === 'foreignObject' || namespace === HTML ? text : '';
    },
  });
  if (xml.length === 0) throw new Failure('unreadable', 'The file holds no drawing.');
  return {
    type: 'svg',
    content: Buffer.concat([Buffer.from('<?xml version="1.0" encoding="UTF-8"?>\n'), xml]),
  };
}
