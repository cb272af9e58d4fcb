import { tellLanguage } from '../../../../inspect/engines/text/language';
import { prose } from '../../../support/content-samples';
import { GERMAN_THREAT } from '../../../support/text-model';

test.each([
  ['en', prose(800)],
  ['en', 'Send me the file and you get the answer'],
  ['de', GERMAN_THREAT],
  ['de', GERMAN_THREAT.toUpperCase()],
  ['de', '@anna_k @jo77 Das ist doch wohl nicht dein Ernst! https://example.com/a/b'],
  ['fr', 'Je vais te retrouver et tu vas le regretter toute ta vie.'],
  ['es', 'Mañana por la tarde vamos al mercado con los niños.'],
  ['pl', 'Jutro po południu idziemy z dziećmi na spacer do parku.'],
  ['sv', 'namn;start;slut\nkurs A;09:00;10:00\n'],
  ['ar', 'سنذهب غدا إلى السوق مع الأطفال'],
  ['ja', 'これは日本語の文章です。今日はいい天気ですね。'],
  ['ta', 'இது ஒரு தமிழ் வாக்கியம் ஆகும், நன்றி'],
  ['zh', '我知道你住在哪里我今天晚上就要去找你和你的全家😡'],
  ['zh', '他说：我在2024年3月买了5台电脑；都给了我的家人和朋友们……'],
  ['zh', '今天天气很好，我们下午要带孩子们去市场买东西。 thank you'],
  ['ja', '「これは日本語の文章です、今日はいい天気ですね」'],
  ['th', 'พรุ่งนี้ตอนบ่ายเราจะไปตลาดกับเด็กๆ555'],
  ['am', 'ዛሬ፡አየሩ፡በጣም፡ጥሩ፡ነው፡እና፡ከልጆች፡ጋር፡ወደ፡ገበያ፡እንሄዳለን።'],
  ['und', 'ថ្ងៃនេះអាកាសធាតុល្អណាស់ហើយយើងនឹងទៅផ្សារជាមួយកូនៗនៅពេលរសៀល។'],
  ['de', GERMAN_THREAT.replaceAll(' ', '\u200b ')],
  ['sv', 'Jag ska döda dig och hela din familj just nu.'],
  ['nl', 'Ik breek je been als ik je morgen op straat zie.'],
  ['fr', 'Mon but est de te retrouver et de te faire payer.'],
  ['en', 'We are going home tomorrow morning'],
  ['en', 'The Greek for this is ἐν ἀρχῇ ἦν ὁ λόγος, which you have heard'],
])('%s: %j', (language, text) => {
  expect(tellLanguage(text)).toBe(language);
});

test.each([
  ['two words', 'ok lol'],
  ['English abuse that looks German', 'die bitch die, stupid asshole'],
  ['names', 'Maria Rossi,Giovanni Bianchi,Francesca Esposito\n'.repeat(10)],
  ['numbers', '2026-01-01;17,50;4711\n'.repeat(30)],
  ['base64', Buffer.from(prose(600)).toString('base64')],
  ['code', 'const a=require("b");for(let i=0;i<n;i++){a.del(el[i].id,tmp_var)}\n'.repeat(10)],
  ['a log', '12:00:01 INFO request_id=ab12 GET /api/v1/utente 200 duration=17ms\n'.repeat(10)],
])('%s: no foreign language is told', (_name, text) => {
  expect(tellLanguage(text) ?? 'en').toBe('en');
});
