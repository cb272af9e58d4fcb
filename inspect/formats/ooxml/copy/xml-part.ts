// Writes one XML part again, without what is active in it, and without what refers to a part that is not copied.
import { Failure } from '../../../failure';
import { includesAny } from '../../byte-ranges';
import type { CopyContext, Member } from '../../format';
import { isWebLink } from '../../links';
import { decodePath } from '../../text/decode';
import {
  ancestorOf,
  attributeOf,
  dropAttributes,
  rewriteXml,
  type XmlAttribute,
  type XmlElement,
} from '../../text/rewrite-xml';
import {
  DROPPED_ATTRIBUTES,
  DROPPED_ELEMENTS,
  NAMESPACE,
  NEEDS_CHILD,
  SLIDE_ACTION,
  STANDS_WITHOUT_TARGET,
} from './allowed';
import { fieldRules, isHarmlessField } from './fields';
import { formulaRules } from './formulas';

const AUTHOR = 'Author';
const WORD_TEXT = /^(t|delText|instrText|delInstrText)$/;

const isInWord = ({ namespace }: XmlElement) => /wordprocessingml\/(2006\/)?main$/.test(namespace);
const isReference = ({ name, namespace, value }: XmlAttribute) =>
  value !== '' && (namespace.endsWith('/relationships') || name === 'relid');

function nameNobody(element: XmlElement): void {
  const isPerson = /^(cmAuthor|author|person)$/.test(element.name);
  for (const attribute of element.attributes)
    if (
      /^(author|refreshedBy)$/.test(attribute.name) ||
      (isPerson && /^(name|displayName)$/.test(attribute.name))
    )
      attribute.value = AUTHOR;
    // PowerPoint asks for these.
    else if (isPerson && DROPPED_ATTRIBUTES.has(attribute.name)) attribute.value = 'A';
  if (!isPerson) dropAttributes(element, ({ name }) => DROPPED_ATTRIBUTES.has(name));
}

class PartRules {
  private readonly objectFrames = new WeakSet<XmlElement>();
  private readonly emptied = new WeakSet<XmlElement>();
  /** Animations name shapes and films, and defined names count sheets. */
  private hasLost = { target: false, sheet: false };

  constructor(
    private readonly keptIds: ReadonlySet<string>,
    private readonly context: CopyContext,
  ) {}

  open(element: XmlElement): void {
    const { name, parent } = element;
    if (!NAMESPACE.test(element.namespace) || DROPPED_ELEMENTS.has(name) || this.isOrphan(element))
      return void this.drop(element);
    if (name === 'altChunk' || (name === 'cacheSource' && attributeOf(element, 'type') === 'external'))
      throw new Failure('unsupported_format', 'Some of the content lies outside the document itself.');
    const isObject = name === 'graphicData' && attributeOf(element, 'uri')?.endsWith('/ole');
    if ((isObject || (parent && this.objectFrames.has(parent))) && this.openInFrame(element)) return;
    if (name === 'fldSimple' && !isHarmlessField(attributeOf(element, 'instr') ?? ''))
      element.fate = 'unwrap';
    if (element.attributes.length > 0) this.openAttributes(element);
  }

  close(element: XmlElement): void {
    if (NEEDS_CHILD.has(element.name) && element.keptChildren === 0 && this.emptied.has(element))
      this.drop(element);
  }

  private drop(element: XmlElement): void {
    element.fate = 'drop';
    if (element.parent) this.emptied.add(element.parent);
  }

  private isOrphan(element: XmlElement): boolean {
    if (element.name === 'timing') return this.hasLost.target;
    return (
      this.hasLost.sheet &&
      element.name === 'definedName' &&
      attributeOf(element, 'localSheetId') !== undefined
    );
  }

  /** A slide's frame around an embedded object gives way to the object's picture. Returns whether that settles the element. */
  private openInFrame(element: XmlElement): boolean {
    const frame = ancestorOf(element, 'graphicFrame');
    if (!frame || (element.name === 'pic' && element.parent?.name === 'oleObj')) return false;
    this.hasLost.target = true;
    this.objectFrames.add(element);
    const leadsToPicture = /^(graphicData|AlternateContent|Fallback|oleObj)$/.test(element.name);
    element.fate = leadsToPicture ? 'unwrap' : 'drop';
    for (const wrapper of [frame, ancestorOf(element, 'graphic')]) if (wrapper) wrapper.fate = 'unwrap';
    // Its own name and place stand before the object.
    if (element.name === 'graphicData') frame.dropsEarlierContent = true;
    return true;
  }

  private openAttributes(element: XmlElement): void {
    const { name } = element;
    const isLost = (attribute: XmlAttribute) => isReference(attribute) && !this.keptIds.has(attribute.value);
    const action = name.startsWith('hlink') ? attributeOf(element, 'action') : undefined;
    const stands = STANDS_WITHOUT_TARGET.has(name) || (name === 'hyperlink' && isInWord(element));
    if ((action && !SLIDE_ACTION.test(action)) || (!stands && element.attributes.some(isLost))) {
      this.hasLost.target ||= /^(videoFile|audioFile|wavAudioFile|media|sndTgt)$/.test(name);
      this.hasLost.sheet ||= name === 'sheet';
      const timing = ancestorOf(element, 'timing');
      return void this.drop(timing ?? element);
    }
    if (name === 'imagedata' && element.attributes.some(({ name, value }) => name === 'src' && value))
      this.context.noteRemoved('external_content');
    dropAttributes(
      element,
      (attribute) =>
        !NAMESPACE.test(attribute.namespace) ||
        isLost(attribute) ||
        (attribute.name === 'href' &&
          !isReference(attribute) &&
          !(name !== 'imagedata' && isWebLink(attribute.value))),
    );
    nameNobody(element);
  }
}

export async function copyXmlPart(
  { path }: Member,
  keptIds: ReadonlySet<string>,
  context: CopyContext,
): Promise<Buffer> {
  const rules = new PartRules(keptIds, context);
  // The second of each is UTF-16.
  const hasFields = includesAny(path, ['nstrText', 'n\0s\0t\0r\0T', 'fldChar', 'f\0l\0d\0C']);
  const fields = hasFields ? await fieldRules(decodePath(path)) : undefined;
  const formulas = formulaRules();
  const xml = await rewriteXml(decodePath(path), {
    // Every mark of a field counts, as in the first pass.
    visit: fields?.visit,
    open(element) {
      rules.open(element);
      formulas.open(element);
    },
    text(element, text) {
      if (isInWord(element)) return WORD_TEXT.test(element.name) ? (fields?.text(element, text) ?? text) : '';
      return element.name === 'author' ? AUTHOR : formulas.text(element, text);
    },
    close: (element) => rules.close(element),
  });
  if (xml.length === 0) throw new Failure('unreadable', 'A part of the document is not what Office expects.');
  return xml;
}
