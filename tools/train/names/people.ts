// Made-up names. Text in any language names people from all over the world.
import { blend, chance, fakerOf, type Locale, oneOf, pick, random } from './chance';

const ORIGINS =
  `en en en en en en en_AU en_IN en_IN en_NG en_GH en_ZA en_NP de de de_CH fr fr_BE fr_CH fr_SN es es_MX it
  nl nl_BE pl pt_BR pt_PT sv da fi nb_NO cs_CZ sk hr sl_SI hu ro tr lv vi id_ID yo_NG zu_ZA af_ZA uz_UZ_latin
  sr_RS_latin en_HK ku_kmr_latin`.split(/\s+/) as Locale[];

/** Faker writes these only in their own scripts. */
const ROMANIZED = [
  [
    'Wei|Jing|Xiaoming|Li|Yan|Hao|Mei|Jun|Zhiqiang|Xin|Yifan|Min-jun|Ji-woo|Seo-yeon|Sung-ho',
    'Wang|Zhang|Liu|Chen|Yang|Huang|Zhao|Wu|Zhou|Xu|Lin|Kim|Park|Lee|Choi|Jung',
  ],
  [
    'Hiroshi|Yuki|Takashi|Haruka|Kenji|Akiko|Satoshi|Naoko|Daisuke|Ryo',
    'Sato|Suzuki|Takahashi|Tanaka|Watanabe|Ito|Yamamoto|Nakamura|Kobayashi|Matsuda',
  ],
  [
    'Mohammed|Ahmed|Fatima|Omar|Layla|Youssef|Khalid|Amina|Karim|Samira|Reza|Tariq|Nour|Abdullah',
    'Al-Sayed|Hassan|Haddad|El Amrani|Ben Ali|Khalil|Rahman|al-Rashid|Mansour|Bouzid|Hosseini|Qureshi',
  ],
  [
    'Dmitri|Olga|Sergei|Natalia|Oleksandr|Irina|Yuri|Tatiana|Nikos|Eleni|Avi|Tamar',
    'Ivanov|Petrova|Smirnov|Kovalenko|Shevchuk|Sokolova|Volkov|Papadakis|Georgiou|Levi|Mizrahi',
  ],
] as const;

export function personOf(locale: Locale): { first: string; middle: string; last: string } {
  if (chance(0.07)) {
    const [firsts, lasts] = pick(ROMANIZED);
    return { first: oneOf(firsts), middle: oneOf(firsts), last: oneOf(lasts) };
  }
  const { person } = fakerOf(chance(0.5) ? locale : pick(ORIGINS));
  const sex = person.sexType();
  const [first, middle, last] = [person.firstName(sex), person.firstName(sex), person.lastName(sex)];
  // No list has every name, and many surnames are everyday words. These make the head read the context.
  const { word } = fakerOf(locale.startsWith('de') ? 'de' : 'en');
  const strange = pick([
    () => blend(last, person.lastName()),
    () => blend(fakerOf(pick(ORIGINS)).person.lastName(), last),
    () => blend(word.noun(), last),
    () =>
      chance(0.5)
        ? word.noun({ length: { min: 3, max: 6 } })
        : `${oneOf("De |Van |Di |Le |El |O'|Mc")}${last}`,
  ]);
  return {
    first: chance(0.12) ? blend(first, middle) : first,
    middle,
    last: chance(0.3) ? strange().replace(/^./u, (letter) => letter.toUpperCase()) : last,
  };
}

export function fullName(locale: Locale): string {
  const { first, middle, last } = personOf(locale);
  const forms: [share: number, name: string][] = [
    [0.06, `${first} ${middle} ${last}`],
    [0.07, `${first} ${middle.charAt(0)}${oneOf('.|.|')} ${last}`],
    [0.04, `${first.charAt(0)}. ${last}`],
    [0.01, `${first.charAt(0)}.${oneOf(' |')}${middle.charAt(0)}. ${last}`],
    [0.03, `${first} ${last}-${personOf(locale).last}`],
    [0.02, `${first}-${middle} ${last}`],
    [0.02, `${first} ${oneOf('van|von|de|van der|de la|da|di|del|bin|Le|De|Van')} ${last}`],
    [0.03, `${first} ${last.toUpperCase()}`],
    [0.01, `${first} ${last}${oneOf(' Jr.| III| Sr.')}`],
    [0.02, `${last} ${first}`],
    [0.01, `${last.toUpperCase()} ${first}`],
  ];
  let left = random();
  for (const [share, name] of forms) {
    left -= share;
    if (left < 0) return name;
  }
  return `${first} ${last}`;
}
