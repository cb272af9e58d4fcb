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
    const known = new Map<string, ModelScore>();
    let spent = 0;

    async function score(excerpt: string, isEnglish: boolean): Promise<ModelScore> {
      const key = `${isEnglish} ${excerpt}`;
      const repeated = known.get(key);
      if (repeated) return repeated;
      signal?.throwIfAborted();
      const features = await featuresOf(encoder, excerpt, isEnglish);
      spent += features.tokens.length + TOKENS_PER_CALL;
      const result = {
        logOdds: runHead(head, features).logOdds,
        labels: [likeliestLabel(head, features), ...(isEnglish ? labelsOfWords(excerpt) : [])],
      };
      known.set(key, result);
      return result;
    }

    const scores: ModelScore[] = [];
    for (const { text, isEnglish } of passages) {
      if (spent >= BUDGET_TOKENS) break;
      const excerpts = [NO_WORDS];
      for (const excerpt of excerptsOf(isEnglish ? spellOutRudeNoise(undisguise(text)) : text))
        excerpts.push(await score(excerpt, isEnglish));
      scores.push(together(excerpts));
    }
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
