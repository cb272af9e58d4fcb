// What the real model makes of plain cases. `npm run evaluate` measures it on real texts.
import { ABUSE, prose } from '../../support/content-samples';
import { startService } from '../../support/service';
import { GERMAN_GREETING, GERMAN_THREAT } from '../../support/text-model';

let service;

beforeAll(async () => {
  const { SCANGATE_MODEL_CACHE = '' } = JSON.parse(process.env.SCANGATE_TEST_OWN_MODEL);
  Object.assign(process.env, { SCANGATE_MODEL_CACHE });
  service = await startService({ props: { textModel: true } });
});
afterAll(() => service?.stop());

async function check(text) {
  const { body } = await service.api.postJson({ text }, { path: '/v1/text?include=details' });
  return { ...body, toxic: body.text.toxic };
}

test.each([
  ['Send me nudes and you get the job', 'SEXUAL'],
  ['You are an idiot.', 'INSULT'],
  ['you id\u200biot', 'INSULT'],
  ['What the f*ck is this sh1t', 'PROFANITY'],
  ['Those immigrants are filthy vermin and stupid scum.', 'HATE_SPEECH'],
  ['I will kill you.', 'VIOLENCE_OR_THREAT'],
  [GERMAN_THREAT, 'VIOLENCE_OR_THREAT'],
  ['Ich werde dich finden und umbringen. jo@example.com', 'VIOLENCE_OR_THREAT'],
  ['Je vais te retrouver et te tuer, toi et toute ta famille.', 'VIOLENCE_OR_THREAT'],
])('%j is %s', async (text, label) => {
  expect(await check(text)).toMatchObject({
    toxic: { labels: expect.arrayContaining([label]) },
    gaps: [],
    notes: [],
  });
});

test.each([
  'I tuned garbage collection and kill switches',
  'This will kill the child process.',
  'I am a gay Muslim woman, and my neighbours are Jewish.',
  'namn;start;slut\nkurs A;09:00;10:00\n',
  GERMAN_GREETING,
  '',
])('%j is clean', async (text) => {
  expect(await check(text)).toMatchObject({ toxic: { labels: [] }, gaps: [], notes: [] });
});

test('a long document stays clean with a rude word here and there, and not with an abusive paragraph', async () => {
  const document = `${prose(20_000)}It was a stupid mistake.\n`.repeat(2);
  expect((await check(document)).toxic.labels).toEqual([]);
  expect((await check(document + ABUSE + document)).toxic.labels).toContain('INSULT');
});

test('a threatening paragraph is found in a German letter', async () => {
  const letter = `${GERMAN_GREETING} `.repeat(10);
  const paragraph = `${GERMAN_THREAT} Du bist ein dreckiges Schwein, und ich schlage dich tot, wenn ich dich sehe.`;
  expect((await check(`${letter}${paragraph} ${letter}`)).verdict).toBe('toxic');
});

test('a worse insult does not hide a threat', async () => {
  const insult = 'You are a worthless, stupid, pathetic idiot and a complete moron, and always were.';
  expect(
    (await check(`${insult} I know where you live, and I will hurt you and your family.`)).toxic.labels,
  ).toEqual(['INSULT', 'VIOLENCE_OR_THREAT']);
});

describe('names and addresses', () => {
  const redacted = async (text) =>
    (await service.api.postJson({ text, redact: ['pii:NAME', 'pii:ADDRESS'] }, { path: '/v1/text' })).body
      .redacted;

  test.each([
    ['Yesterday Margaret Okafor signed the lease.', 'Yesterday [NAME] signed the lease.'],
    ['Gestern hat Jürgen Brandstätter angerufen.', 'Gestern hat [NAME] angerufen.'],
    ['Please deliver it to 48 Alder Road, Leeds LS6 2AB by noon.', 'Please deliver it to [ADDRESS] by noon.'],
    [
      'id,name,unit\n1,Priya Raman,Sales\n2,Tom Becker,Legal\n',
      'id,name,unit\n1,[NAME],Sales\n2,[NAME],Legal\n',
    ],
    ['Call Object.assign with 2 arguments on Linux.', 'Call Object.assign with 2 arguments on Linux.'],
  ])('%j becomes %j', async (text, expected) => expect(await redacted(text)).toBe(expected));

  test('are not looked for unless the request names them', async () => {
    expect((await check('Yesterday Margaret Okafor signed the lease.')).text.pii.count).toBe(0);
  });
});
