import pMap, { pMapSkip } from 'p-map';
import { TOXIC_LABELS } from '../../../../core/contract/vocabulary';
import storedHead from '../model/transformer-head.json';
import { loadNameFinder, type NameFinder } from '../names';
import { labelsOfWords, undisguise } from '../toxicity';
import { type Encoder, loadEncoder, type ModelFolders } from './encoder';
import { excerptsOf, spellOutRudeNoise } from './excerpts';
import { featuresOf } from './features';
import { likeliestLabel, readHead, runHead } from './head';
import type { ModelScore, Transformer } from './protocol';

/** About 28 KB of prose, and a few seconds of one core. */
const BUDGET_TOKENS = 9000;
/** Starting the encoder takes as long as this many tokens. */
const TOKENS_PER_CALL = 8;

/** Their sentences keep every thread busy. */
const PASSAGES_AT_ONCE = 4;

/** In log-odds. Such an excerpt gives its label too, so that a worse insult does not hide a threat. */
const TOXIC_BY_ITSELF = 0.5;

const NO_WORDS: ModelScore = { logOdds: -20, labels: [] };

/** The odds add up, so that a paragraph of abuse counts for more than its worst sentence. */
function together(excerpts: ModelScore[]): ModelScore {
  const worst = Math.max(...excerpts.map(({ logOdds }) => logOdds));
  const labelled = excerpts.filter(({ logOdds }) => logOdds === worst || logOdds > TOXIC_BY_ITSELF);
  return {
    logOdds: Math.log(excerpts.reduce((odds, { logOdds }) => odds + Math.exp(logOdds), 0)),
    labels: TOXIC_LABELS.filter((label) => labelled.some(({ labels }) => labels.includes(label))),
  };
}

export function createTransformer(encoder: Encoder, findNames: NameFinder): Transformer {
  const head = readHead(storedHead);
  return async ({ passages, namesIn }, signal) => {
    const known = new Map<string, Promise<ModelScore>>();
    let spent = 0;

    function score(excerpt: string, isEnglish: boolean): Promise<ModelScore> {
      const key = `${isEnglish} ${excerpt}`;
      const repeated = known.get(key);
      if (repeated) return repeated;
      const ids = encoder.tokenize(excerpt);
      spent += ids.length + TOKENS_PER_CALL;
      const result = featuresOf(encoder, excerpt, isEnglish, ids).then((features) => ({
        logOdds: runHead(head, features).logOdds,
        labels: [likeliestLabel(head, features), ...(isEnglish ? labelsOfWords(excerpt) : [])],
      }));
      known.set(key, result);
      return result;
    }

    const scores = await pMap(
      passages,
      async ({ text, isEnglish }) => {
        if (spent >= BUDGET_TOKENS) return pMapSkip;
        signal?.throwIfAborted();
        const excerpts = excerptsOf(isEnglish ? spellOutRudeNoise(undisguise(text)) : text);
        return together([NO_WORDS, ...(await Promise.all(excerpts.map((each) => score(each, isEnglish))))]);
      },
      { concurrency: PASSAGES_AT_ONCE },
    );
    const names = [];
    for (const text of namesIn ?? []) names.push(await findNames(text, signal));
    return { passages: scores, ...(namesIn && { names }) };
  };
}

export async function loadTransformer(folders: ModelFolders): Promise<Transformer> {
  const encoder = await loadEncoder(folders);
  // Most scans ask for no names, and should not wait for that head to load.
  let finder: Promise<NameFinder> | undefined;
  return createTransformer(encoder, async (text, signal) => {
    finder ??= loadNameFinder(encoder, folders);
    return (await finder)(text, signal);
  });
}
