import type { Storage } from '../compound/compound-file';
import { compoundFormat } from '../compound/compound-format';
import { inflate } from '../office-art/inflate';
import { PictureParts } from '../office-art/pictures';
import { shapeTexts } from '../office-art/shape-text';
import { addDocumentStreams } from '../office-art/xml-packages';
import { type Atom, readAtoms } from './records';

const MAIN_STREAM = 'PowerPoint Document';
const [WIDE_TEXT, NARROW_TEXT, STRING, SOUND, OBJECT] = [0xfa0, 0xfa8, 0xfba, 0x7e7, 0x1011];
const [MACRO_INFO, OBJECT_INFO, CLICK_ACTION] = [0x400, 0xfc3, 0xff3];
const [LINKED, RUN_PROGRAM] = [1, 2];
/** The names under which newer versions add records. */
const TAG_NAME = /^___PPT/;

const atomsOf = (root: Storage, stream: Buffer) => readAtoms(stream, root.stream('Current User')?.read(64));
const mainStream = (root: Storage) => root.stream(MAIN_STREAM)?.read() ?? Buffer.alloc(0);
/** Only PowerPoint 95 has this stream. Its records are of other kinds. */
const isVersion95 = (root: Storage) => root.stream('Header') !== undefined && !root.stream('Current User');

function textOf({ type, body }: Atom): string {
  if (type === NARROW_TEXT) return body.toString('latin1');
  if (type !== WIDE_TEXT && type !== STRING) return '';
  const text = body.toString('utf16le');
  return type === STRING && TAG_NAME.test(text) ? '' : text;
}

export const ppt = compoundFormat({
  identify: (root) =>
    root.stream(MAIN_STREAM) && {
      type: 'ppt',
      mediaType: 'application/vnd.ms-powerpoint',
      embedsFiles: true,
      unsupported: isVersion95(root) ? ['text', 'nsfw'] : undefined,
    },

  async unpack(root, parts) {
    await addDocumentStreams(root, [MAIN_STREAM], parts);
    const pictures = new PictureParts(parts);
    await pictures.addBlips(root.stream('Pictures')?.read());
    let [objects, sounds] = [0, 0];
    for (const { type, instance, body } of atomsOf(root, mainStream(root))) {
      // A compressed object follows its size. Macros are stored as one too.
      if (type === OBJECT)
        await parts.add(`oleObject${++objects}.bin`, instance === 0 ? body : inflate(body.subarray(4)));
      else if (type === SOUND) await parts.add(`sound${++sounds}`, body);
      // Picture bullets, and pictures that are kept beside their shapes.
      else await pictures.addBlips(body);
    }
  },

  findTraits(root, traits) {
    if (isVersion95(root)) return;
    for (const { type, body } of atomsOf(root, mainStream(root))) {
      if (body.length < 12) continue;
      if (type === MACRO_INFO && body.readUInt32LE() > 0 && body.readUInt32LE(4) > 0) traits.add('macro');
      if (type === OBJECT_INFO && body.readUInt32LE(4) === LINKED) traits.add('external_content');
      if (type === CLICK_ACTION && body[8] === RUN_PROGRAM) traits.add('auto_action');
    }
  },

  readText(root, text) {
    if (isVersion95(root)) return;
    const stream = mainStream(root);
    let last = '';
    for (const atom of atomsOf(root, stream)) {
      const found = textOf(atom);
      // A link's target is mostly stored as its name too.
      const isRepeat = atom.type === STRING && found === last;
      last = found;
      if (found !== '' && !isRepeat) text.write(`${found.replace(/[\r\v]/g, '\n')}\n`);
    }
    for (const line of shapeTexts(stream)) text.write(`${line}\n`);
  },
});
