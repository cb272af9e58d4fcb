// How the fast pass, the text model and Comprehend share the work. test/slow/model has the real model.
import { createTransformer } from '../../../../inspect/engines/text/transformer';
import { excerptsOf } from '../../../../inspect/engines/text/transformer/excerpts';
import { MODEL_SET } from '../../../../inspect/engines/text/transformer/source';
import { startContentServices } from '../../../../tools/aws-stub/content-services';
import { zip } from '../../../support/archives';
import { ABUSE, prose } from '../../../support/content-samples';
import { startInspector, withInspector } from '../../../support/inspector';
import { GERMAN_GREETING, GERMAN_THREAT, stubTransformer } from '../../../support/text-model';

jest.mock('../../../../core/aws/telemetry');

const TIMETABLE = 'namn;start;slut\nkurs A;09:00;10:00\n';
const TAMIL = 'இது ஒரு தமிழ் வாக்கியம் ஆகும், நன்றி';
const german = (times) => `${GERMAN_GREETING} `.repeat(times);
const gap = (reason, ...path) => ({ reason, path });

const transformer = jest.fn();
const withModel = startInspector({ text: { model: true }, transformer });
const without = startInspector();
const sent = () => transformer.mock.calls.flatMap(([{ passages }]) => passages);

beforeEach(() => {
  transformer.mockReset().mockImplementation(stubTransformer);
});
afterAll(() => Promise.all([withModel.stop(), without.stop()]));

describe('without the model', () => {
  test('English is judged by its words, and a note says so', async () => {
    const result = await without.text(ABUSE);
    expect(result).toMatchObject({ toxic: { labels: ['INSULT'] }, language: 'en', model: null, gaps: [] });
    expect(result.notes).toEqual([expect.stringContaining('not in use')]);
  });

  test.each([
    ['de', GERMAN_THREAT],
    ['sv', TIMETABLE],
    ['sv', TIMETABLE.replaceAll('\n', '\r\n')],
  ])('%s is a gap, and is not judged by English words', async (language, text) => {
    expect(await without.text(text)).toMatchObject({
      toxic: { labels: [], maxScore: 0 },
      language,
      gaps: [gap('unsupported_language')],
    });
  });

  test('the gap is of the part in that language, whose personal data is still found', async () => {
    const archive = zip({ 'en.txt': prose(9000), 'de.txt': `${german(2)} jo@example.com`, 'ok.txt': 'ok' });
    expect(await without.text(archive)).toMatchObject({
      language: 'en',
      gaps: [gap('unsupported_language', 'de.txt')],
      pii: { count: 1 },
    });
  });

  test('an English passage is judged beside German ones', async () => {
    expect(await without.text(`${german(40)}\n\n${`${ABUSE} `.repeat(30)}`)).toMatchObject({
      toxic: { labels: ['INSULT'] },
      gaps: [gap('unsupported_language')],
    });
  });

  test('an English insult is judged inside a short text in another script', async () => {
    expect(await without.text('我知道你住在哪里，我今天晚上就要去找你和你的全家 fuck you')).toMatchObject({
      toxic: { labels: expect.arrayContaining(['PROFANITY']) },
      gaps: [gap('unsupported_language')],
    });
  });

  test('a text that is too short to tell is no gap', async () => {
    expect(await without.text('Danke')).toMatchObject({ language: null, gaps: [] });
  });
});

describe('with the model', () => {
  test('it judges another language, which is then no gap', async () => {
    expect(await withModel.text(GERMAN_THREAT)).toMatchObject({
      toxic: { labels: ['VIOLENCE_OR_THREAT'] },
      model: MODEL_SET.id,
      gaps: [],
      notes: [],
    });
    expect(sent()).toEqual([{ text: GERMAN_THREAT, isEnglish: false }]);
  });

  test('it overrules the fast pass on what it read, and on nothing else', async () => {
    expect((await withModel.text(ABUSE)).toxic.labels).toEqual([]);
    expect((await withModel.text(`${ABUSE} `.repeat(2000))).toxic.labels).toEqual(['INSULT']);
  });

  test('a short text is sent whole', async () => {
    const words = Array.from({ length: 1500 }, (_, at) => `word${at}`);
    await withModel.text(words.join(' and the '));
    const seen = new Set(sent().flatMap(({ text }) => text.split(' ')));
    expect(words.filter((word) => !seen.has(word))).toEqual([]);
  });

  test('of a long text it gets the worst passage first, a German one from anywhere, and a spread', async () => {
    const numbered = (from) =>
      Array.from({ length: 500 }, (_, at) => `${prose(800)} part${from + at}. `).join('');
    const result = await withModel.text(
      `${numbered(0)}${ABUSE} ${german(30)}${GERMAN_THREAT} ${german(30)}${numbered(500)}`,
    );
    expect(result).toMatchObject({ toxic: { labels: ['VIOLENCE_OR_THREAT'] }, language: 'en', gaps: [] });
    expect(sent()[0].text).toContain('idiot');
    expect(sent().length).toBeLessThan(40);
    const fifths = sent().flatMap(({ text }) => Math.floor(Number(/part(\d+)/.exec(text)?.[1] ?? 0) / 200));
    expect(new Set(fifths).size).toBe(5);
  });

  test('a hundred pages in another language are read whole, in several calls', async () => {
    const pages = german(Math.ceil(300_000 / GERMAN_GREETING.length));
    transformer.mockImplementation(({ passages }) => stubTransformer({ passages: passages.slice(0, 30) }));
    expect((await withModel.text(pages)).gaps).toEqual([]);
    const read = transformer.mock.calls.flatMap(([{ passages }]) => passages.slice(0, 30));
    expect(read.map(({ text }) => text).join('').length).toBeGreaterThanOrEqual(pages.length);
  });

  test('another language that it read only in part is a gap', async () => {
    transformer.mockImplementationOnce(({ passages }) => stubTransformer({ passages: passages.slice(0, 1) }));
    transformer.mockResolvedValueOnce({ passages: [] });
    expect((await withModel.text(german(30))).gaps).toEqual([gap('budget')]);
  });

  test('a language that it does not know is a gap', async () => {
    expect(await withModel.text(TAMIL)).toMatchObject({
      language: 'ta',
      gaps: [gap('unsupported_language')],
    });
  });

  test('so is a script that cannot be told', async () => {
    const khmer = 'ថ្ងៃនេះអាកាសធាតុល្អណាស់ ហើយយើងនឹងទៅផ្សារជាមួយកូនៗនៅពេលរសៀល';
    expect(await withModel.text(khmer)).toMatchObject({
      language: null,
      gaps: [gap('unsupported_language')],
    });
  });

  test.each([
    ['English', ABUSE, ['INSULT']],
    ['German', GERMAN_THREAT, []],
  ])(
    'if it does not answer, %s has a gap for toxicity that another try may close',
    async (_name, text, labels) => {
      transformer.mockRejectedValue(new Error('gone'));
      const result = await withModel.text(text);
      expect(result).toMatchObject({ status: 'done', model: null, toxic: { labels } });
      expect(result.stored.gaps).toEqual([
        { ...gap('engine_unavailable'), affects: ['toxic'], transient: 'outage' },
      ]);
    },
  );

  test('beside Comprehend it gets the other languages, and Comprehend the English', async () => {
    const services = await startContentServices();
    Object.assign(process.env, services.env);
    services.answers.language = () => 'en';
    services.answers.toxicity = (text) => (text.includes('idiot') ? { Toxicity: 0.9, INSULT: 0.9 } : {});
    const archive = zip({ 'en.txt': ABUSE, 'de.txt': GERMAN_THREAT });
    const options = { text: { engine: 'aws', model: true }, transformer };
    const result = await withInspector(options, (aws) => aws.text(archive)).finally(services.stop);
    expect(result).toMatchObject({ toxic: { labels: ['INSULT', 'VIOLENCE_OR_THREAT'] }, gaps: [] });
    expect(sent()).toEqual([{ text: GERMAN_THREAT, isEnglish: false }]);
    expect(services.callsTo('DetectToxicContent').map(({ input }) => input.TextSegments)).toEqual([
      [{ Text: ABUSE }],
    ]);
  });

  test('beside Comprehend it gets the English that the budget did not reach', async () => {
    const services = await startContentServices();
    Object.assign(process.env, services.env);
    const options = { text: { engine: 'aws', model: true, budgetCharacters: 0 }, transformer };
    const text = `${prose(600)} He wrote that he would umbringen all of the people in the room.`;
    const result = await withInspector(options, (aws) => aws.text(text)).finally(services.stop);
    expect(result).toMatchObject({ toxic: { labels: ['VIOLENCE_OR_THREAT'] }, gaps: [] });
  });

  test('a long text in another language has a gap for toxicity alone', async () => {
    const { stored } = await withModel.text(german(Math.ceil(800_000 / GERMAN_GREETING.length)));
    expect(stored.gaps).toEqual([{ ...gap('budget'), affects: ['toxic'] }]);
  });

  test('beside Comprehend it also gets a message that is too short to tell', async () => {
    const services = await startContentServices();
    Object.assign(process.env, services.env);
    const options = { text: { engine: 'aws', model: true }, transformer };
    const result = await withInspector(options, (aws) => aws.text('umbringen!')).finally(services.stop);
    expect(result).toMatchObject({ toxic: { labels: ['VIOLENCE_OR_THREAT'] }, language: null, gaps: [] });
    expect(services.callsTo('DetectToxicContent')).toHaveLength(1);
  });
});

describe('excerpts', () => {
  const [first, second] = [
    'The council met on Monday and went through the budget for the year.',
    'Nobody came.',
  ];

  test.each([
    ['wrapped lines', `${first.replace('Monday ', 'Monday\r\n')} ${second}`],
    [
      'odd spaces and hidden marks',
      `\ufeff ${first.replace(' ', '\u00a0').replace('met', 'm\u200bet')}\t ${second}\n`,
    ],
    ['e-mail addresses', `jo.k@example.com ${first} ${second} al@mail.example.org`],
    ['a handle and a link', `@jo ${first} https://example.com/x?y=1 ${second}`],
  ])('%s change nothing', (_name, text) => {
    expect(excerptsOf(text)).toEqual([first, second]);
  });

  test('a short sentence takes the next along, and an endless one is cut with nothing lost', () => {
    expect(excerptsOf(`${second} ${first}`)).toEqual([`${second} ${first}`]);
    expect(excerptsOf('語'.repeat(500)).map(({ length }) => length)).toEqual([240, 240, 20]);
  });

  test('numbers are not worth reading', () => {
    expect(excerptsOf('17;4711;2026-01-01\n'.repeat(40))).toEqual([]);
  });
});

test.each([
  ['you-stupid-idiot-go-away-you-worthless-moron', ['you stupid idiot go away you worthless moron']],
  ['@you @stupid @idiot', ['you stupid idiot']],
  ['@jo see https://example.com/the-agenda-for-the-next-meeting-of-the-board', ['see']],
])('what looks like a code or a handle reaches the model if it is rude: %s', async (text, read) => {
  const tokenize = jest.fn(() => [0]);
  const encode = async (_ids, layers) => layers.map(() => new Float32Array(384));
  await createTransformer({ tokenize, encode }, jest.fn())({ passages: [{ text, isEnglish: true }] });
  expect(tokenize.mock.calls.flat()).toEqual(read);
});

test('the model stops when its budget is spent, and reads a repeated sentence once', async () => {
  const encode = jest.fn(async (ids, layers) => layers.map(() => new Float32Array(384 * ids.length)));
  const model = createTransformer({ tokenize: () => Array(292).fill(0), encode }, jest.fn());
  const ask = (textAt) =>
    model({ passages: Array.from({ length: 72 }, (_, at) => ({ text: textAt(at), isEnglish: true })) });
  expect((await ask(() => 'The same')).passages).toHaveLength(72);
  expect(encode).toHaveBeenCalledTimes(1);
  expect((await ask((at) => `Number ${at}`)).passages).toHaveLength(30);
});
