import { ResidentModel } from '../../../core/text-model/resident-model';
import { textHandler } from '../../../lambdas/text/handle-event';
import { contentSettings, resolveSettings } from '../../../lib/settings';
import { GERMAN_THREAT, stubTransformer } from '../../support/text-model';

const settings = contentSettings(resolveSettings({ textEngine: 'builtin' })).text;

afterEach(() => jest.useRealTimers());

test('the model is looked for at each request until it is there, and then loaded once for all', async () => {
  const load = jest.fn().mockResolvedValueOnce(undefined).mockResolvedValue(stubTransformer);
  const model = new ResidentModel(load, () => 0);
  expect(await model.state()).toEqual({ problem: 'It has not been fetched yet.' });
  const loaded = { transformer: stubTransformer };
  expect([...(await Promise.all([model.state(), model.state()])), await model.state()]).toEqual(
    Array(3).fill(loaded),
  );
  expect(load).toHaveBeenCalledTimes(2);
});

test('a set that does not load is tried again only after a minute', async () => {
  let now = 0;
  const load = jest.fn().mockRejectedValueOnce(new Error('Damaged')).mockResolvedValue(stubTransformer);
  const model = new ResidentModel(load, () => now);
  await model.state();
  now = 59_999;
  expect(await model.state()).toEqual({ problem: 'It did not load: Damaged' });
  now = 60_000;
  expect(await model.state()).toEqual({ transformer: stubTransformer });
});

test('a request does not wait for a slow load, which goes on for the next', async () => {
  jest.useFakeTimers();
  const model = new ResidentModel(
    () => new Promise((resolve) => setTimeout(resolve, 20_000, stubTransformer)),
  );
  const first = model.state();
  await jest.advanceTimersByTimeAsync(20_000);
  expect([await first, await model.state()]).toEqual([
    { problem: 'It is still loading.' },
    { transformer: stubTransformer },
  ]);
});

test('an error that quotes the text is thrown without it, since Lambda logs what is thrown', async () => {
  const model = new ResidentModel(async () => async ({ passages }) => {
    throw new RangeError(`Cannot read:\n${passages[0].text}`);
  });
  const passages = { passages: [{ text: GERMAN_THREAT, isEnglish: false }] };
  const error = await textHandler({ settings, model })({ passages }).catch((thrown) => thrown);
  expect(error.message).toBe('RangeError');
  expect(error.stack).toContain('text-function.test.ts');
  expect(error.stack).not.toContain('umbringen');
});
