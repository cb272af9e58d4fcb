// A card number in each place of each format, as LibreOffice saves it, and in mail.
import { readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { extname, join, parse } from 'node:path';
import { zipSync } from 'fflate';
import { mailboxOf, mailOf } from './containers';
import { CARD, flatDocuments } from './flat-documents';
import { printed } from './printed-pictures';
import { inScratchDir, saveInOtherFormats } from './reference-tools';
import type { Subject } from './subject';
import type { Figure } from './tally';

/** LibreOffice leaves these places out of the format, so there is nothing to find. */
const NOT_SAVED = ['comment.epub', 'footer.epub', 'header.epub', 'comment.pdf'];

/** Where the card was found, as "outer › inner", or undefined. */
async function cardPath(subject: Subject, file: Buffer): Promise<string | undefined> {
  subject.store(file);
  const { text } = await subject.analyseStored({ text: true });
  const findings = text?.findings ?? [];
  return findings.find(({ name }) => name === 'CREDIT_DEBIT_NUMBER')?.path?.join(' › ');
}

async function* savedFigures(subject: Subject, saved: Map<string, Buffer>): AsyncIterable<Figure> {
  const names = [...saved.keys()].filter((name) => !NOT_SAVED.includes(name));
  for (const format of new Set(names.map(extname).sort())) {
    const [found, missed]: [string[], string[]] = [[], []];
    for (const name of names.filter((name) => extname(name) === format)) {
      const path = await cardPath(subject, saved.get(name) as Buffer);
      (path === undefined ? missed : found).push(parse(name).name);
    }
    yield {
      name: `A card in a ${format}`,
      value: `found in ${found.join(', ')}${missed.length > 0 ? `; not in ${missed.join(', ')}` : ''}`,
      isMet: missed.length === 0,
    };
  }
}

async function* mailFigures(subject: Subject, scan: Buffer, scanInDocx: Buffer): AsyncIterable<Figure> {
  const page = `<img src="data:image/png;base64,${scan.toString('base64')}">`;
  const nested = mailOf({ attachments: { 'a.zip': Buffer.from(zipSync({ 'cv.docx': scanInDocx })) } });
  const samples: [place: string, file: Buffer, path: string][] = [
    ["a mail's subject", mailOf({ subject: `Card ${CARD}` }), ''],
    ["a mail's body", mailOf({ body: `Card ${CARD}` }), 'body.txt'],
    ["a picture in a mail's page", mailOf({ body: page, bodyType: 'text/html' }), 'body.html › (data URL 1)'],
    ['a mailbox', mailboxOf([mailOf({}), mailOf({ body: `Card ${CARD}` })]), 'message 2 › body.txt'],
    ['a scan in a DOCX in a zip in a mail', nested, 'a.zip › cv.docx › word/media/image1.png'],
  ];
  for (const [place, file, expected] of samples) {
    const path = await cardPath(subject, file);
    const value = path === undefined ? 'not found' : `found in ${path || 'the file itself'}`;
    yield { name: `A card in ${place}`, value, isMet: path === expected };
  }
}

export async function* plantedFigures(subject: Subject): AsyncIterable<Figure> {
  const scan = await printed(['Receipt for your order', `Card ${CARD}`], { dpi: 200 });
  const saved = await inScratchDir(async (dir) => {
    const paths = Object.entries(flatDocuments(scan)).map(([name, xml]) => {
      writeFileSync(join(dir, name), xml);
      return join(dir, name);
    });
    const savedDir = saveInOtherFormats(paths, dir);
    return new Map(readdirSync(savedDir).map((name) => [name, readFileSync(join(savedDir, name))]));
  });
  yield* savedFigures(subject, saved);
  yield* mailFigures(subject, scan, saved.get('scan.docx') as Buffer);
}
