// From what the fast pass kept of a file's texts to the result, by way of Comprehend and the transformer.

import type { ComprehendClient } from '@aws-sdk/client-comprehend';
import type { KnownCondition } from '../../../core/contract/conditions';
import type { Trait } from '../../../core/contract/findings';
import type { TextAnalysis } from '../../../core/report/analysis';
import { limitList } from '../../../core/report/lists';
import { BY_MODEL, HIDDEN_TEXT, ON_REQUEST } from '../../../core/report/on-request';
import { type ContentSettings, DEFAULT_THRESHOLDS } from '../../../core/wiring/content-settings';
import type { CustomPattern } from '../../../core/wiring/custom-patterns';
import { Failure } from '../../failure';
import { pathOf } from '../../tree';
import type { Coverage, Source } from '../coverage';
import { type CallContext, serviceFailure } from '../paid-call';
import { type Reach, type Refinement, refineWithComprehend } from './comprehend';
import { MIN_BILLED_CHARACTERS } from './comprehend-budget';
import { ComprehendCalls } from './comprehend-calls';
import { findNames, withEntities } from './find-names';
import { UNDETERMINED } from './language';
import { textResult } from './result';
import { languageGaps, passagesForModel, scoreWithModel } from './second-stage';
import { SAMPLE_PASSAGES } from './shortlist';
import type { Transformer } from './transformer/protocol';
import { MODEL_SET } from './transformer/source';
import type {
  Passage,
  PassageScore,
  PassSettings,
  TextJudgement,
  TextReading,
  TextToJudge,
  Toxicity,
} from './types';

export interface TextEngine {
  name: string;
  settings: ContentSettings['text'];
  comprehend?: ComprehendClient;
  transformer?: Transformer;
  /** The types of personal data that are searched for only on request. */
  requested?: KnownCondition[];
  findsHidden?: boolean;
  patterns?: CustomPattern[];
}

export const textEngine = (parts: Omit<TextEngine, 'name'>): TextEngine => ({
  ...parts,
  name: parts.comprehend ? 'comprehend' : 'builtin',
});

export const withRequest = (engine: TextEngine, requested: KnownCondition[] = []): TextEngine => ({
  ...engine,
  requested: requested.filter((condition) => condition !== HIDDEN_TEXT),
  findsHidden: requested.includes(HIDDEN_TEXT),
});

/** Those of the types that the model finds which the request names. */
const namesAskedFor = ({ settings, requested = [] }: TextEngine): KnownCondition[] =>
  settings.model ? BY_MODEL.filter((condition) => requested.includes(condition)) : [];

export const passSettings = (engine: TextEngine): PassSettings => ({
  passagesWanted: engine.comprehend
    ? Math.floor(engine.settings.budgetCharacters / MIN_BILLED_CHARACTERS) + 1
    : 0,
  findsNames: namesAskedFor(engine).length > 0,
  patterns: engine.patterns,
});

/** Of English prose, on which the thresholds were set. */
const LETTERS = { perWord: 4.4, perCharacter: 0.78 };

/** A threshold that was chosen for Comprehend's scores means nothing to the built-in models. */
const builtinThreshold = ({ comprehend, settings }: TextEngine) =>
  (comprehend ? undefined : settings.threshold) ?? DEFAULT_THRESHOLDS.text.builtin;

export const textToJudge = (engine: TextEngine, { ranked, letters }: TextReading): TextToJudge => ({
  worst: ranked.toxicity.slice(0, SAMPLE_PASSAGES),
  spread: ranked.sentiment.slice(0, SAMPLE_PASSAGES),
  words: letters / LETTERS.perWord,
  threshold: builtinThreshold(engine),
});

const toxicityOf = (scores: PassageScore[], besides: Toxicity): Toxicity => ({
  maxScore: Math.max(besides.maxScore, ...scores.map(({ score }) => score)),
  flags: [
    ...besides.flags,
    ...scores.flatMap(({ source, index, labels }) => labels.map((label) => ({ source, index, label }))),
  ],
});

function dominantLanguage({ languages }: TextReading): string | null {
  const totals = new Map<string, number>();
  for (const { language, characters } of languages)
    totals.set(language, (totals.get(language) ?? 0) + characters);
  const [dominant] = [...totals].sort(([, one], [, other]) => other - one)[0] ?? [UNDETERMINED];
  return dominant === UNDETERMINED ? null : dominant;
}

export type TextSource = Source & { passageCount: number; hasHiddenText: boolean };

interface ReadText {
  sources: TextSource[];
  reading: TextReading;
  judged: TextJudgement;
  coverage: Coverage;
}

function askComprehend(
  { comprehend, settings, requested = [] }: TextEngine,
  { sources, reading, coverage }: ReadText,
  fast: Refinement,
  context: CallContext,
) {
  if (!comprehend) return undefined;
  return refineWithComprehend(new ComprehendCalls(comprehend, context), reading, fast, {
    budgetCharacters: settings.budgetCharacters,
    threshold: settings.threshold ?? DEFAULT_THRESHOLDS.text.aws,
    isPiiFirst: requested.length > 0,
    telemetry: context.telemetry,
  }).catch((error: unknown) => {
    const failure = serviceFailure('Comprehend', error, context);
    for (const source of sources) coverage.miss(source, failure);
    return undefined;
  });
}

/** Comprehend has the last word on what it judged, and the model on what it read. For the rest the fast pass's stands. */
async function judgeToxicity(engine: TextEngine, text: ReadText, bought: Refinement, context: CallContext) {
  const { sources, reading, judged, coverage } = text;
  const boughtPassages = bought.reach.toxicity?.passages ?? [];
  const passages = passagesForModel(reading, boughtPassages);
  const scale = {
    characters: reading.letters / LETTERS.perCharacter,
    threshold: builtinThreshold(engine),
    stopAt: coverage.stopAt,
  };
  const answer = engine.settings.model
    ? await scoreWithModel(engine.transformer, passages, scale, context)
    : undefined;

  const unanswered =
    answer instanceof Failure ? passages.map(({ source }) => ({ source, cause: answer })) : [];
  for (const { source, cause } of [...unanswered, ...languageGaps(reading, answer)])
    coverage.addGap(sources[source] as Source, cause, ['toxic']);

  const read = Array.isArray(answer) ? answer : [];
  const settled = new Set([...boughtPassages, ...read].map(({ index }) => index));
  return {
    toxic: toxicityOf([...judged.scores.filter(({ index }) => !settled.has(index)), ...read], bought.toxic),
    model: read.length > 0 ? MODEL_SET.id : null,
    lacksModel: !answer && passages.length > 0,
  };
}

/** Notes where the types that are searched for on request were not. Returns those that the result answers for. */
function coverRequest(
  engine: TextEngine,
  { sources, coverage }: ReadText,
  reaches: Record<'bought' | 'model', Reach | undefined>,
) {
  const { requested = [] } = engine;
  const searched = new Map<KnownCondition, Passage[]>();
  const byModel = namesAskedFor(engine);
  for (const conditions of [byModel, ON_REQUEST.filter((condition) => !byModel.includes(condition))]) {
    const [reach, ...others] = [conditions === byModel ? reaches.model : undefined, reaches.bought].filter(
      (each) => each !== undefined,
    );
    if (!reach || conditions.length === 0) continue;
    const all = [reach, ...others].flatMap(({ passages }) => passages);
    const passages = [...new Map(all.map((passage) => [passage.index, passage])).values()];
    const missed = sources.filter(
      ({ passageCount }, index) => passages.filter(({ source }) => source === index).length < passageCount,
    );
    // A scan shows no gap for what it did not ask for, but one that may pass keeps the result out of the cache.
    if (requested.length > 0 || reach.shortfall.transient)
      for (const source of missed) coverage.addGap(source, reach.shortfall, conditions);
    if (requested.length > 0 || missed.length === 0)
      for (const condition of conditions) searched.set(condition, passages);
  }
  return searched;
}

const hiddenTextIn = (sources: TextSource[]): Trait[] =>
  limitList(
    sources.flatMap(({ copies, hasHiddenText }) => (hasHiddenText ? copies : [])),
    () => 'hidden_text',
    (part) => ({ name: 'hidden_text', path: pathOf(part) }),
  );

/** `entities` has all that the model and Comprehend found, of which the result lists the first. `searched` says where they looked. */
export async function concludeText(engine: TextEngine, text: ReadText, context: CallContext) {
  const { sources, reading, judged, coverage } = text;
  const wantedNames = namesAskedFor(engine);
  const names =
    wantedNames.length > 0
      ? await findNames(engine.transformer, reading, wantedNames, { ...context, stopAt: coverage.stopAt })
      : undefined;
  const fast: Refinement = {
    toxic: { maxScore: 0, flags: [] },
    sentiment: judged.sentiment,
    pii: withEntities(reading.pii, names?.entities ?? []),
    reach: {},
    charactersSent: 0,
    notes: [],
  };
  const result = (await askComprehend(engine, text, fast, context)) ?? fast;
  const { toxic, model, lacksModel } = await judgeToxicity(engine, text, result, context);
  const searched = coverRequest(engine, text, { bought: result.reach.pii, model: names?.reach });
  const hidden = engine.findsHidden ? [HIDDEN_TEXT] : [];
  const [searchedFor, askedFor] = [
    [...searched.keys(), ...hidden],
    [...wantedNames, ...hidden],
  ];

  const byWords = result.reach.toxicity?.passages.length ? '' : ', by its words';
  const withoutModel = `The text model is not in use, so only English was judged for toxicity${byWords}.`;
  const analysis: TextAnalysis = {
    status: 'done',
    engine: engine.name,
    model,
    language: dominantLanguage(reading),
    ...textResult({ ...result, toxic }, sources),
    ...(searchedFor.length > 0 && { searchedFor }),
    ...(askedFor.length > 0 && { askedFor }),
    ...(engine.findsHidden && { traits: hiddenTextIn(sources) }),
    charactersRead: reading.characters,
    charactersSent: result.charactersSent,
    gaps: coverage.listGaps(),
    notes: [...result.notes, ...(lacksModel ? [withoutModel] : [])],
  };
  const passages = new Map(
    Object.values(reading.ranked)
      .flat()
      .map((passage) => [passage.index, passage]),
  );
  const toxicPlaces = toxic.flags.flatMap(({ source, index, label: type }) => {
    const passage = passages.get(index);
    return passage ? { source, type, beginOffset: passage.offset, endOffset: passage.endOffset } : [];
  });
  return { analysis, entities: result.pii.entities, toxicPlaces, searched };
}
