// What a safe copy of a PDF may hold, by the names of ISO 32000.

const words = (list: string) => new Set(list.trim().split(/\s+/));

export const CATALOGUE_KEYS = words(`Type Pages PageLabels Names Dests PageLayout PageMode Outlines OpenAction
  AcroForm Lang OCProperties ViewerPreferences`);

/** Of every other dictionary. */
export const KEYS = words(`Type Subtype Parent Kids Count Names Nums Limits Dests St P S
  MediaBox CropBox BleedBox TrimBox ArtBox Rotate UserUnit Resources Contents Annots Group Tabs
  ExtGState ColorSpace Pattern Shading XObject Font ProcSet Properties
  Length Filter DecodeParms Predictor Colors Columns EarlyChange K EndOfLine EncodedByteAlign Rows EndOfBlock BlackIs1
  DamagedRowsBeforeError JBIG2Globals ColorTransform
  Width Height BitsPerComponent Intent ImageMask Mask Decode Interpolate SMask SMaskInData Matte OC FormType BBox Matrix
  CS I LW LC LJ ML D RI OP op OPM BG BG2 UCR UCR2 TR TR2 FL SM SA BM CA ca AIS TK G BC
  N Alternate Range WhitePoint BlackPoint Gamma Colorants Process Components
  FunctionType Domain Size BitsPerSample Order Encode C0 C1 Functions Bounds
  PatternType PaintType TilingType XStep YStep ShadingType Background AntiAlias Coords Function Extend
  BitsPerCoordinate BitsPerFlag VerticesPerRow
  BaseFont FirstChar LastChar Widths FontDescriptor Encoding ToUnicode BaseEncoding Differences FontBBox FontMatrix
  CharProcs DescendantFonts CIDSystemInfo Registry Ordering Supplement DW W DW2 W2 CIDToGIDMap CMapName WMode UseCMap
  FontName FontFamily FontStretch FontWeight Flags ItalicAngle Ascent Descent Leading CapHeight XHeight StemV StemH
  AvgWidth MaxWidth MissingWidth FontFile FontFile2 FontFile3 Length1 Length2 Length3 Name
  OCGs BaseState ON OFF AS RBGroups Locked Event Category Usage View ViewState Print PrintState Export ExportState VE
  Rect F AP R Border BS BE C IC H Popup Open RD IRT RT IT Q DA DS CL LE L LL LLE LLO Cap CP CO Vertices InkList
  QuadPoints State StateModel RO OverlayText A Dest
  Fields NeedAppearances DR FT T TU Ff V DV Opt TI MaxLen MK RC AC IX IF SW FB TP
  First Last Prev Next Title Direction DisplayDocTitle Duplex PrintScaling`);

/** The keys within these are names that the author chose. */
export const NAME_HOLDERS = words(
  'ExtGState ColorSpace Pattern Shading XObject Font Properties CharProcs Colorants',
);
export const APPEARANCE_STATES = words('N R D');

/** Only under these, or under a name within a holder, may a value be a stream. */
export const STREAM_KEYS =
  words(`${[...NAME_HOLDERS, ...APPEARANCE_STATES].join(' ')} Contents JBIG2Globals Mask SMask G CS
  Alternate BG BG2 UCR UCR2 TR TR2 Function Functions Encoding ToUnicode CIDToGIDMap UseCMap FontFile FontFile2
  FontFile3 I RI IX RO`);

export const ANNOTATIONS =
  words(`Text Link FreeText Line Square Circle Polygon PolyLine Highlight Underline Squiggly
  StrikeOut Stamp Caret Ink Popup Widget Watermark Redact`);
/** Their still picture is kept, as a stamp. */
export const PLAYERS = words('Screen Movie RichMedia Sound 3D');

/** The keys of each action that is kept. A link has to be to the web or to a mailbox. */
export const ACTIONS: Record<string, string[]> = {
  GoTo: ['S', 'D'],
  ResetForm: ['S', 'Fields', 'Flags'],
  Named: ['S', 'N'],
  URI: ['S', 'URI'],
};
