import { activeMime } from './active-mime';
import { appleDouble } from './apple-double';
import { archive } from './archive';
import { closedContainer } from './closed-container';
import { compound } from './compound';
import { doc } from './doc';
import { earlyOffice } from './early-office';
import { encrypted } from './encrypted';
import { epub } from './epub';
import type { Format } from './format';
import { html } from './html';
import { mail } from './mail/eml';
import { mbox } from './mail/mbox';
import { media } from './media';
import { emf } from './metafile/emf';
import { pict } from './metafile/pict';
import { wmf } from './metafile/wmf';
import { oneNote } from './one-note';
import { ooxml } from './ooxml';
import { openDocument } from './open-document';
import { binaryData, other, otherZip } from './other';
import { msg } from './outlook/msg';
import { tnef } from './outlook/tnef';
import { pdf } from './pdf';
import { bmp } from './pictures/bmp';
import { heic } from './pictures/heic';
import { raster } from './pictures/raster';
import { ppt } from './ppt';
import { rtf } from './rtf';
import { signedData } from './signed-data';
import { svg } from './svg';
import { plainText } from './text';
import { xls } from './xls';
import { xlsb } from './xlsb';

/** The first format that identifies a file reads it. */
export const FORMATS: Format[] = [
  archive,

  // Compound files inside.
  doc,
  xls,
  ppt,
  msg,
  compound,

  earlyOffice,
  activeMime,
  rtf,
  tnef,
  encrypted,
  signedData,
  oneNote,
  closedContainer,
  appleDouble,

  // Zips inside.
  xlsb,
  ooxml,
  openDocument,
  epub,
  otherZip,

  raster,
  heic,
  bmp,
  emf,
  wmf,
  pict,

  // These may look like plain text, and a PDF may stand behind some.
  mbox,
  mail,
  svg,
  html,
  pdf,
  plainText,

  media,
  other,
  binaryData,
];
