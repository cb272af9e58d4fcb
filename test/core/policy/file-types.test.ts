// `allow_types` refuses a type that is not listed, so the lists have to follow the readers.
import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { supportedExtensions, supportedMimeTypes } from 'file-type/core';
import { FILE_TYPES, MEDIA_TYPES } from '../../../core/policy/file-types';
import { KINDS_OF_TEXT, plainSpelling, TYPE_SPELLINGS } from '../../../core/policy/type-spellings';
import { packageRoot } from '../../../layers/locations';

const FORMATS = join(packageRoot, 'inspect/formats');
const source = (name) => readFileSync(join(FORMATS, name), 'utf8');
const everySource = readdirSync(FORMATS, { recursive: true })
  .filter((name) => name.endsWith('.ts'))
  .map(source)
  .join('\n');
const captures = (text, pattern) => [...text.matchAll(pattern)].map(([, captured]) => captured);

const archives = [
  ...captures(source('archive/magic.ts'), /\['(\w+)', '(?:members|stream|closed)'/g).filter(
    (name) => name !== 'rar5',
  ),
  ...captures(source('archive/disks.ts'), /^ {2}\['(\w+)', /gm),
  'deb',
];
const readerTypes = [
  ...captures(everySource, /type: '([\w]+)',\s+mediaType/g),
  ...captures(source('other.ts') + source('closed-container.ts'), /\/s?,\s+'(\w+)',\s+'/g),
  ...captures(source('pictures/raster.ts'), /^ {2}\w+: '(\w+)',$/gm),
  ...captures(source('open-document/index.ts'), /^ {2}[\w'-]+: '(\w+)',$/gm),
  ...captures(source('ooxml/index.ts'), /^ {2}(\w{4}): [`']/gm),
  ...archives,
  'unknown',
];

test('the short names are exactly those of the readers and of file-type', () => {
  // These are text by their bytes, or a reader has another name for them.
  const byMagic = [...supportedExtensions]
    .map(plainSpelling)
    .filter((name) => !KINDS_OF_TEXT.test(name) && (TYPE_SPELLINGS.get(name) ?? name) === name);
  expect([...FILE_TYPES].sort()).toEqual([...new Set([...readerTypes, ...byMagic])].sort());
});

test('every media type that a reader or file-type can report may be written', () => {
  const ownArchives = captures(source('archive/index.ts'), /^ {2}'?(\w+)'?: 'application/gm);
  const reported = [
    ...captures(everySource, /mediaType: '([^']+)'/g),
    ...['other.ts', 'closed-container.ts', 'archive/index.ts', 'ooxml/index.ts', 'sniff.ts'].flatMap((name) =>
      captures(source(name), /'((?:application|image)\/[\w.+-]+)',?[ \]\n]/g),
    ),
    ...archives.filter((name) => !ownArchives.includes(name)).map((name) => `application/x-${name}`),
    ...[...supportedMimeTypes].map(plainSpelling).filter((name) => !KINDS_OF_TEXT.test(name)),
  ];
  expect(reported.filter((name) => !TYPE_SPELLINGS.has(name))).toEqual([]);
});

test('every other spelling stands for a real type, and hides none', () => {
  const known = [...FILE_TYPES, ...MEDIA_TYPES];
  expect(
    [...TYPE_SPELLINGS.values()].filter((type) => !known.includes(type) && !type.endsWith('/*')),
  ).toEqual([]);
  expect(FILE_TYPES.filter((type) => TYPE_SPELLINGS.get(type) !== type)).toEqual([]);
});
