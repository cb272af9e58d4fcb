// What a safe copy of a Word, Excel or PowerPoint file may hold.

const words = (list: string) => new Set(list.trim().split(/\s+/));

/** The last word of each type of relationship that leads to an XML part, in lower case. */
export const XML_RELATIONSHIPS =
  words(`officedocument theme themeoverride styles styleswitheffects numbering settings
  fonttable header footer footnotes endnotes comments commentsextended commentsids commentsextensible
  chart chartex chartstyle chartcolorstyle chartusershapes drawing vmldrawing
  diagramdata diagramlayout diagramquickstyle diagramcolors diagramdrawing
  worksheet chartsheet sharedstrings table pivottable pivotcachedefinition pivotcacherecords sheetmetadata ctrlprop
  slicer slicercache timeline timelinecache threadedcomment person featurepropertybag namedsheetview
  rdrichvalue rdrichvaluestructure rdrichvaluetypes richvaluerel rdarray richstyles
  rdsupportingpropertybag rdsupportingpropertybagstructure tablesinglecells
  slide slidelayout slidemaster notesslide notesmaster handoutmaster presprops viewprops tablestyles
  commentauthors authors extended-properties`);

/** What the others are called in `removed`. Those that give the original a trait are named by that. */
export const REMOVED_AS = [
  [/properties|^(thumbnail|customxml|people|tags|printersettings|glossarydocument)$/, 'metadata'],
  [/^(origin|signature)$/, 'signature'],
  [/^(video|audio|media)$/, 'video'],
  [/^(control|oleobject|font|model3d|customui|extensibility|webextension\w*)$/, 'embedded_file'],
] as const;

export const NAMESPACE =
  /^$|^https?:\/\/(schemas\.(openxmlformats\.org|microsoft\.com)|purl\.oclc\.org\/ooxml|www\.w3\.org\/XML)\/|^urn:schemas-microsoft-com:/;

export const CONTENT_TYPE = /^application\/(vnd\.(openxmlformats-|ms-)[\w.+-]+|xml)$/i;

/** They run, fetch or name something. A wrapper goes too once it is empty. */
export const DROPPED_ELEMENTS =
  words(`attachedTemplate mailMerge docVars dataBinding entryMacro exitMacro binData
  OLEObject objectEmbed objectLink control subDoc smartTagPr attachedSchema schemaLibrary saveThroughXslt
  oleObjects controls externalReferences absPath fileSharing revisionPtr webPublishItems webPublishObjects
  customWorkbookViews dataConsolidate FmlaMacro externalData embeddedFontLst custDataLst smartTags presenceInfo`);

export const NEEDS_CHILD = words(
  'hyperlinks ext extLst AlternateContent Choice sndAc stSnd imgProps customProperties',
);

export const DROPPED_ATTRIBUTES = words(`gfxdata equationxml macro codeName src althref initials userId
  tableType queryTableFieldId connectionId`);

/** These stay, without the attribute, when what it leads to is not copied. */
export const STANDS_WITHOUT_TARGET = words('pageSetup blip imagedata fill stroke worksheetSource shape');

export const SLIDE_ACTION = /^ppaction:\/\/(hlinksldjump|hlinkshowjump|customshow|noaction)\b/;

/** Any other field is replaced by its last result. */
export const FIELDS =
  words(`= ADVANCE AUTONUM AUTONUMLGL AUTONUMOUT DATE EQ FORMCHECKBOX FORMDROPDOWN FORMTEXT HYPERLINK
  INDEX LISTNUM MERGEFIELD NOTEREF NUMPAGES PAGE PAGEREF REF SECTION SECTIONPAGES SEQ STYLEREF SYMBOL TA TC TIME TOA
  TOC XE`);
