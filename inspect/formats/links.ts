// Links to other programs and machines, as several formats write them.

/** Word for Mac writes a fourth slash. */
const ON_DISK =
  /^file:(?![\\/]{2})|^file:[\\/]{2}(localhost)?(\/?[a-z][:|]|\/\w|\/\/(Users|Applications|Library|Volumes|private)\/)/i;

/** The old Mac OS parts folders with colons, behind a disk of any name. */
const ON_MAC_DISK = /^(?!(https?|ftp|file|mhtml|script|ms-\w+|search-ms):)[^\\/]*$/i;

/** A URL or a network share. A path on the author's own disk, as every template has, is not remote. */
export const isRemote = (target: string): boolean =>
  /^\s*([\\/]{2}|[a-z][\w+.-]+:)/i.test(target) &&
  ![ON_DISK, ON_MAC_DISK].some((local) => local.test(target.trim()));

/** A formula that calls another program: `cmd|'/c calc'!A0` in Excel, and `DDE(…)` in LibreOffice. */
export const callsDde = (formula: string): boolean =>
  /\|\s*('[^']*'|[^\s!|']+)\s*!\s*['\w]|\bDDE\s*\(/i.test(formula.replace(/"[^"]*"/g, '""'));

/** The links that a safe copy keeps. */
export const isWebLink = (target: string): boolean => /^\s*(https?:\/\/|mailto:|tel:)/i.test(target);
