import type { TraitWriter } from '../format';
import { readRecords } from './records';

/** [MS-XLS] 2.3.2, and the starts of a sheet in Excel 2 to 4. */
const [SHEET_NAME, LINKED_BOOK, LINKED_SHEET, LINKED_NAME] = [0x85, 0x1ae, 0x17, 0x23];
/** The query of a table or a pivot cache, and a connection. */
const QUERIES = [0x803, 0x876];
const STARTS = [0x809, 0x409, 0x209, 0x09];
const EXCEL_97 = 0x600;
/** A sheet of Excel 4 macros and a module of Visual Basic, as a sheet's start and as the list of sheets have them. */
const MACRO_KINDS = { started: [0x40, 0x06], listed: [1, 6] };
const IS_OLE_LINK = 0x10;

/** A program and a topic. The path of another workbook has the same separator, but starts with a code. */
const isProgramLink = (path: string) => path >= ' ' && path.includes('\x03');

export function findWorkbookTraits(stream: Buffer, traits: TraitWriter): void {
  let isExcel97: boolean | undefined;
  /** Only the names that follow a link tell OLE from DDE. */
  let link: { isOle: boolean; isDde: boolean } | undefined;
  const endLink = () => {
    if (link?.isOle) traits.add('external_content');
    if (link && (link.isDde || !link.isOle)) traits.add('auto_action');
  };
  for (const { type, body } of readRecords(stream)) {
    if (body.length < 4) continue;
    if (QUERIES.includes(type) && body.readUInt16LE() === type) traits.add('external_content');
    if (STARTS.includes(type)) {
      isExcel97 ??= body.readUInt16LE() === EXCEL_97;
      if (MACRO_KINDS.started.includes(body.readUInt16LE(2))) traits.add('macro');
    } else if (type === SHEET_NAME && MACRO_KINDS.listed.includes(body[5] ?? 0)) traits.add('macro');
    else if (type === LINKED_BOOK || (type === LINKED_SHEET && !isExcel97)) {
      endLink();
      const path =
        type === LINKED_SHEET
          ? body.toString('latin1', 1)
          : body.toString((body[4] ?? 0) & 1 ? 'utf16le' : 'latin1', 5).slice(0, body.readUInt16LE(2));
      link = isProgramLink(path) ? { isOle: false, isDde: false } : undefined;
    } else if (type === LINKED_NAME && link)
      link[body.readUInt16LE() & IS_OLE_LINK ? 'isOle' : 'isDde'] = true;
  }
  endLink();
}
