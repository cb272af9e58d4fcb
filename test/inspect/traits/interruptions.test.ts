import { skipped } from '../../../core/report/analysis';
import { newCacheEntry, remember, settledAnalyses } from '../../../core/results/cache-entry';
import { JobTimeout } from '../../../inspect/sandbox/sandbox';
import { searchForTraits } from '../../../inspect/traits';

test('a search that is stopped leaves a gap at each copy of the part, and the next part is still searched', async () => {
  const part = (digest: string) => ({
    role: 'part',
    digest,
    file: { sizeBytes: 1e6 },
    identity: { hasTraits: true },
    children: [],
  });
  const tree = { root: part('file'), parts: [part('a'), part('b'), part('a')] };
  const run = jest
    .fn()
    .mockRejectedValueOnce(new JobTimeout())
    .mockResolvedValue([{ names: ['macro'], dormant: [] }]);

  const gaps = await searchForTraits(tree, { run }, new AbortController().signal);

  expect(gaps.map(({ part, ...gap }) => [tree.parts.indexOf(part), gap])).toEqual(
    [0, 2].map((index) => [
      index,
      { reason: 'limit_exceeded', affects: ['trait'], transient: 'interruption' },
    ]),
  );
  expect(tree).toMatchObject({ parts: [{}, { traits: [{ name: 'macro' }] }, {}] });
});

test('what such a search found is not cached, so a later scan cannot take it for all there is', () => {
  const keys = { engineVersion: 'e', nsfw: 'n', text: 't', definitionsVersion: undefined };
  const fresh = { nsfw: skipped('not_applicable') };
  const cachedAfter = (traitGaps) => {
    const entry = remember(newCacheEntry({}, 0), { outline: {}, traitGaps, fresh, keys }, 0);
    return settledAnalyses(entry, { scanTypes: ['nsfw'], requested: [] }, keys).nsfw;
  };
  expect(cachedAfter([])).toEqual(fresh.nsfw);
  expect(cachedAfter([{ transient: 'interruption' }])).toBeUndefined();
});
