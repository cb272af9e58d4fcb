/** Where a group's text goes. A `hidden` group can hold an aside. `data` is only searched. */
export type Destination = 'body' | 'aside' | 'data' | 'hidden' | 'propertyName';

const mapWords = <Value>(words: string, value: Value) =>
  words.split(' ').map((word) => [word, value] as const);

/** A group that starts with `\*` and is not named here is hidden. */
export const DESTINATIONS = new Map<string, Destination>([
  ...mapWords('header headerl headerr headerf footer footerl footerr footerf', 'aside' as const),
  ...mapWords('footnote annotation atnauthor fldinst shptxt dptxbxtext ffl hlsrc', 'aside' as const),
  ...mapWords('fonttbl colortbl stylesheet listtable pict objdata pn upr', 'hidden' as const),
  ...mapWords('info userprops docvar revtbl xe tc company manager category ffdeftext', 'data' as const),
  ['sn', 'propertyName'],
]);
/** Groups that start with `\*` and go on with the text around them. */
export const INLINE = new Set(['moMath', 'moMathPara', 'cs', 'fldrslt']);
/** A shape's WordArt and its description. */
export const TEXT_PROPERTY = /^(gtextUNICODE|wzDescription)$/;

export const CHARACTERS = new Map([
  ...mapWords('par line cell nestcell row nestrow sect page column \r \n', '\n'),
  ...mapWords('~ emspace enspace qmspace chftn', ' '),
  ...Object.entries({ tab: '\t', _: '-', emdash: '—', endash: '–', bullet: '•' }),
  ...Object.entries({ lquote: '‘', rquote: '’', ldblquote: '“', rdblquote: '”' }),
]);
export const DOCUMENT_CODE_PAGES = new Map(Object.entries({ mac: 10000, pc: 437, pca: 850 }));
/** The other asides are instructions, targets and names. */
export const SEEN_ASIDES = /^(header|footer|footnote|annotation|shptxt|dptxbxtext)/;
