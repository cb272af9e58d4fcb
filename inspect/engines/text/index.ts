import { rm } from 'node:fs/promises';
import { join } from 'node:path';
import type { TextAnalysis } from '../../../core/report/analysis';
import type { Redaction } from '../../../core/report/on-request';
import { Failure } from '../../failure';
import { pictureBudget } from '../../limits';
import type { Identity, JobInput, OcrRequest } from '../../sandbox/protocol';
import { JobTimeout, type TimeLimit } from '../../sandbox/sandbox';
import type { Part } from '../../tree';
import { type ContentContext, Coverage, isPhoto, type Source } from '../coverage';
import { concludeText, passSettings, type TextEngine, type TextSource, textToJudge } from './conclude';
import { type Place, uncheckedIn } from './redact';
import { Shortlists } from './shortlist';
import type { LanguageCount, PiiCount, TextReading } from './types';

/** A text that was searched, as it is written down to be handed out. */
export interface KeptText {
  parts: Part[];
  path: string;
  hiddenCharacters: number;
  /** What only the model and Comprehend can find, and where they did not look. */
  places: Place[];
  toxicPlaces: Place[];
}

export interface TextKeeper {
  redaction: Redaction;
  texts: KeptText[];
}

/** Judging looks at a fixed number of passages, so it is done even when the time for reading has run out. */
const JUDGING_SECONDS = 15;

const isWritten = (identity: Identity): boolean => !isPhoto(identity) && !identity.isBinaryData;

/** Drawing a PDF's pages for OCR can end the sandbox, which must not cost the text that is typed on them. */
async function readText(
  sandbox: ContentContext['sandbox'],
  request: JobInput<'readText'>,
  limit: TimeLimit,
  source: Source,
) {
  try {
    return await sandbox.run('readText', request, limit);
  } catch (error) {
    if (source.identity.type !== 'pdf' || !(error instanceof Failure) || error instanceof JobTimeout)
      throw error;
    if (request.transcript) await rm(request.transcript, { force: true });
    const seconds = limit.seconds && Math.min(limit.seconds, (request.stopAt - Date.now()) / 1000);
    return sandbox.run(
      'readText',
      { ...request, ocr: { ...request.ocr, failure: error.reason } },
      { ...limit, seconds },
    );
  }
}

/** Reads every text of the file, and keeps of them all as much as of one. */
async function readAll(
  coverage: Coverage,
  { sandbox, tree, scratchDir }: ContentContext,
  engine: TextEngine,
  isKept: boolean,
) {
  const [settings, { pages, languages }] = [passSettings(engine), engine.settings.ocr];
  const sources: (TextSource & { characters: number; hiddenCharacters: number; transcript?: string })[] = [];
  const kept = new Shortlists(settings);
  const counts: PiiCount[] = [];
  const languagesTold: LanguageCount[] = [];
  const totals = { characters: 0, letters: 0, passageCount: 0 };
  const ocr: OcrRequest = {
    scratchDir,
    languages,
    pagesLeft: pages > 0 ? pages : undefined,
    frameBudget: pictureBudget(tree.root.file.sizeBytes),
  };
  // OCR is slow, so what may need it comes last.
  const slowness = (source: Source) =>
    isPhoto(source.identity) ? 2 : Number(source.identity.type === 'pdf');
  const inOrder = coverage.sources().sort((one, other) => slowness(one) - slowness(other));
  for (const [at, source] of inOrder.entries()) {
    const transcript = isKept ? join(scratchDir, `text-${at}`) : undefined;
    const place = { source: sources.length, firstPassage: totals.passageCount, ...settings };
    const read = await coverage.read(source, (request, limit) =>
      readText(
        sandbox,
        { ...request, ...place, ocr, transcript, findsHidden: engine.findsHidden },
        limit,
        source,
      ),
    );
    if (ocr.pagesLeft) ocr.pagesLeft -= read?.pagesRecognised ?? 0;
    // A document without words has been read all the same. A photo or binary data without words has no text.
    const isWordless = !isWritten(source.identity) || read?.failure;
    if (!read || (read.characters + read.pii.counts.length === 0 && isWordless)) continue;
    const { passageCount, characters, hiddenCharacters, hasHiddenText } = read;
    sources.push({ ...source, passageCount, characters, hiddenCharacters, hasHiddenText, transcript });
    for (const total of ['characters', 'letters', 'passageCount'] as const) totals[total] += read[total];
    counts.push(...read.pii.counts);
    languagesTold.push(...read.languages);
    for (const entity of read.pii.entities) kept.offerEntity(entity);
    for (const [list, passages] of Object.entries(read.ranked))
      for (const passage of passages) kept.lists[list as keyof TextReading['ranked']].offer(passage);
  }
  const reading: TextReading = {
    ...totals,
    pii: { entities: kept.entities, counts },
    languages: languagesTold,
    ranked: kept.ranked(),
  };
  return { sources, reading };
}

/** A `keeper` is given the texts. */
export async function analyseText(
  engine: TextEngine,
  context: ContentContext,
  keeper?: TextKeeper,
): Promise<TextAnalysis> {
  const coverage = new Coverage('text', context);
  const { sources, reading } = await readAll(coverage, context, engine, keeper !== undefined);
  if (sources.length === 0) return coverage.skipped();
  const judged = await context.sandbox
    .run('judgeText', textToJudge(engine, reading), { seconds: JUDGING_SECONDS })
    .catch((error: unknown) => {
      for (const source of sources) coverage.miss(source, error);
    });
  if (!judged) return coverage.skipped();
  const { analysis, entities, toxicPlaces, searched } = await concludeText(
    engine,
    { sources, reading, judged, coverage },
    context,
  );
  for (const [source, { copies, transcript, characters, hiddenCharacters }] of sources.entries()) {
    if (!keeper || !transcript || characters === 0) continue;
    const found = entities.filter((entity) => entity.source === source);
    const places = [...found, ...uncheckedIn({ source, characters }, searched, keeper.redaction)];
    keeper.texts.push({
      parts: copies,
      path: transcript,
      hiddenCharacters,
      places,
      toxicPlaces: toxicPlaces.filter((place) => place.source === source),
    });
  }
  return analysis;
}
