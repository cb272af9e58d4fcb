// A package's safe copy holds the parts that its main document reaches through allowed relationships.

import { posix } from 'node:path';
import { unescape as decodePercents } from 'node:querystring';
import { type Zippable, zipSync } from 'fflate';
import { MB } from '../../../../core/contract/limits';
import { Failure } from '../../../failure';
import type { CopyContext, Member, PartFile, Rebuilt } from '../../format';
import { isWebLink } from '../../links';
import { decodePath } from '../../text/decode';
import { attributeOf, escapeValue, rewriteXml, type XmlElement } from '../../text/rewrite-xml';
import { CONTENT_TYPE, REMOVED_AS, XML_RELATIONSHIPS } from './allowed';
import { copyWriter } from './writer';
import { copyXmlPart } from './xml-part';

/** Of the XML, and of the pictures. The zip is put together in memory. */
const MAX_BYTES = 150 * MB;
const DECLARATION = '<?xml version="1.0" encoding="UTF-8" standalone="yes"?>\n';
const PACKAGE = 'http://schemas.openxmlformats.org/package/2006';
const RELATIONSHIP_TYPE =
  /^http:\/\/(schemas\.(openxmlformats\.org|microsoft\.com)|purl\.oclc\.org)\/[\w/.-]+$/;

const MAIN_TYPES = {
  docx: [/word/, 'wordprocessingml.document'],
  xlsx: [/excel|spreadsheet/, 'spreadsheetml.sheet'],
  pptx: [/powerpoint|presentation/, 'presentationml.presentation'],
} as const;
type MainType = keyof typeof MAIN_TYPES;

const PICTURE_TYPES: Record<string, string> = { svg: 'svg+xml', emf: 'x-emf', wmf: 'x-wmf' };

const keyOf = (name: string) => decodePercents(posix.join('/', name.replaceAll('\\', '/'))).toLowerCase();
const relationshipsOf = (part: string) =>
  posix.join(posix.dirname(part), '_rels', `${posix.basename(part)}.rels`);
const tag = (name: string, attributes: Record<string, string>) =>
  `<${name}${Object.entries(attributes)
    .map(([key, value]) => ` ${key}="${escapeValue(value)}"`)
    .join('')}/>`;

class PackageCopier {
  private readonly members = new Map<string, Member>();
  private readonly statedTypes = new Map<string, string>();
  /** The name in the copy, by the key of each part that has been reached. */
  private readonly names = new Map<string, string>();
  private readonly waiting: string[] = [];
  private readonly statesWriter = new Set<string>();
  private readonly files: Zippable = {};
  private readonly types = new Map<string, string>();
  private bytesLeft = MAX_BYTES;
  private mainType: MainType | undefined;

  constructor(
    file: PartFile,
    private readonly context: CopyContext,
  ) {
    for (const member of file.members) {
      if (this.members.has(keyOf(member.name))) throw new Failure('unreadable', 'Two parts have one name.');
      this.members.set(keyOf(member.name), member);
    }
  }

  async copy(): Promise<Rebuilt> {
    for (const type of await this.elementsOf('/[content_types].xml')) {
      const [part, extension = ''] = [attributeOf(type, 'PartName'), attributeOf(type, 'Extension')];
      this.statedTypes.set(
        part ? keyOf(part) : extension.toLowerCase(),
        attributeOf(type, 'ContentType') ?? '',
      );
    }
    await this.copyRelationships('/');
    for (const key of this.waiting) {
      const member = this.members.get(key) as Member;
      const xml = this.statesWriter.has(key)
        ? await copyWriter(member)
        : await copyXmlPart(member, await this.copyRelationships(key), this.context);
      this.addXml(this.names.get(key) as string, xml);
    }
    if (!this.mainType)
      throw new Failure('unsupported_format', 'The package is no Word, Excel or PowerPoint file.');
    const types = [
      tag('Default', {
        Extension: 'rels',
        ContentType: 'application/vnd.openxmlformats-package.relationships+xml',
      }),
      tag('Default', { Extension: 'xml', ContentType: 'application/xml' }),
      ...[...this.types].map(([PartName, ContentType]) => tag('Override', { PartName, ContentType })),
    ];
    const list = Buffer.from(
      `${DECLARATION}<Types xmlns="${PACKAGE}/content-types">${types.join('')}</Types>`,
    );
    const content = zipSync(
      { '[Content_Types].xml': list, ...this.files },
      { level: 3, mtime: '1980-01-02' },
    );
    return { type: this.mainType, content };
  }

  private async elementsOf(key: string): Promise<XmlElement[]> {
    const [member, elements] = [this.members.get(key), [] as XmlElement[]];
    if (member) this.spend(member.sizeBytes);
    await rewriteXml(member ? decodePath(member.path) : [], { open: (element) => elements.push(element) });
    return elements.slice(1);
  }

  private spend(bytes: number): void {
    this.bytesLeft -= bytes;
    if (this.bytesLeft < 0) throw new Failure('limit_exceeded', 'The document is too large to copy.');
  }

  private addXml(name: string, xml: Buffer): void {
    this.files[name.slice(1)] = Buffer.concat([Buffer.from(DECLARATION), xml]);
  }

  /** Returns the ids that are kept. */
  private async copyRelationships(from: string): Promise<Set<string>> {
    const [kept, fromName] = [new Map<string, string>(), this.names.get(from) ?? '/'];
    for (const relationship of await this.elementsOf(relationshipsOf(from))) {
      const [Id = '', Type = '', Target = '', mode] = ['Id', 'Type', 'Target', 'TargetMode'].map((name) =>
        attributeOf(relationship, name),
      );
      const kind = RELATIONSHIP_TYPE.test(Type) ? posix.basename(Type).toLowerCase() : '';
      const isExternal = mode === 'External';
      const key = keyOf(/^[\\/]/.test(Target) ? Target : posix.join(posix.dirname(from), Target));
      const name = isExternal ? undefined : this.reach(key, kind);
      if (name)
        kept.set(
          Id,
          tag('Relationship', { Id, Type, Target: posix.relative(posix.dirname(fromName), name) }),
        );
      else if (kind === 'hyperlink' && (isWebLink(Target) || Target.startsWith('#')))
        kept.set(
          Id,
          tag('Relationship', { Id, Type, Target, ...(isExternal && { TargetMode: 'External' }) }),
        );
      else {
        const removed = REMOVED_AS.find(([kinds]) => kinds.test(kind))?.[1];
        if (removed === 'video' || (removed && !isExternal)) this.context.noteRemoved(removed);
        else if (isExternal && kind !== 'attachedtemplate') this.context.noteRemoved('external_content');
      }
    }
    const list = `<Relationships xmlns="${PACKAGE}/relationships">${[...kept.values()].join('')}</Relationships>`;
    if (kept.size > 0) this.addXml(relationshipsOf(fromName), Buffer.from(list));
    return new Set(kept.keys());
  }

  /** The part's name in the copy, or undefined if it has no place there. */
  private reach(key: string, kind: string): string | undefined {
    const member = this.members.get(key);
    if (!member || (kind !== 'image' && !XML_RELATIONSHIPS.has(kind))) return undefined;
    if (this.names.has(key)) return this.names.get(key);
    if (kind === 'image') {
      const { type, content } = this.context.copyOfPart({ name: member.name });
      const name = this.name(key, member, type, `image/${PICTURE_TYPES[type] ?? type}`);
      this.spend(content.length);
      this.files[name.slice(1)] = [content, { level: /^(jpeg|png|gif)$/.test(type) ? 0 : 3 }];
      return name;
    }
    let type = this.statedTypes.get(key) ?? this.statedTypes.get(posix.extname(key).slice(1)) ?? '';
    if (/macrosheet/i.test(type)) return undefined;
    if (kind === 'officedocument') type = this.plainMainType(type);
    if (kind === 'extended-properties') {
      this.statesWriter.add(key);
      this.context.noteRemoved('metadata');
    }
    this.spend(member.sizeBytes);
    this.waiting.push(key);
    const extension = kind === 'vmldrawing' ? 'vml' : 'xml';
    return this.name(key, member, extension, CONTENT_TYPE.test(type) ? type : 'application/xml');
  }

  /** That of a document without macros, which is no template either. */
  private plainMainType(stated: string): string {
    const found = (Object.keys(MAIN_TYPES) as MainType[]).find((type) => MAIN_TYPES[type][0].test(stated));
    if (!found || this.mainType)
      throw new Failure('unsupported_format', 'The main part is of no known type.');
    this.mainType = found;
    return `application/vnd.openxmlformats-officedocument.${MAIN_TYPES[found][1]}.main+xml`;
  }

  /** The uploader's name for a part stays only if it is a plain one. */
  private name(key: string, member: Member, extension: string, contentType: string): string {
    const stem = /^\/?((?:[\w-]{1,40}\/){1,5}[\w-]{1,60})\.\w+$/.exec(member.name)?.[1];
    const isSame = key.endsWith(`.${extension}`);
    const name = `/${stem ?? 'parts/part'}${stem && isSame ? '' : `.${this.names.size}`}.${extension}`;
    this.names.set(key, name);
    this.types.set(name, contentType);
    return name;
  }
}

export function copyPackage(file: PartFile, context: CopyContext): Promise<Rebuilt> {
  if (file.damage) throw new Failure(file.damage, 'The document was not unpacked whole.');
  return new PackageCopier(file, context).copy();
}
