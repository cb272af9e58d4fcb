import { foldWord, wordsOf } from './words';

/**
 * Swear words and slurs, model-written. The encoder splits most of them into pieces that mean nothing. A short text's
 * language cannot be told, so none is an ordinary word or a common name in another. A star stands for any ending.
 */
const BY_LANGUAGE = {
  ar: `شرموط* قحبة القحبة عرص منيوك* متناك* كسمك كسختك زبي ديوث حقير حقيرة سافل`,
  de: `arsch arschloch* arschgeige* arschkriecher* wichser* hurensohn* hure nutte nutten fotze* schlampe schlampen ficken
    verpiss* missgeburt* spasti vollidiot* volltrottel vollpfosten schwachkopf* drecksau dreckschwein* dreckspack
    drecksack* mistkerl* miststuck abschaum gesindel gesocks kanake* schwuchtel* neger verreck* scheiss* scheiß*`,
  es: `putas hijoputa* hijueputa* gilipolla* cabron cabrona cabrones pendej* maricon* mierda* malparid*
    chinga chingada chingate mamaguevo* culero* pelotudo* conchetumare sudaca* imbecil* jodete`,
  fr: `connard* connasse* salope salopes salopard* salaud* encule* enfoire* putes nique niquer merde abruti*
    tarlouze* bougnoul* youpins negresse* pouffiasse* petasse* ducon`,
  it: `stronzo stronza stronzi stronzat* coglion* vaffanculo fanculo puttana puttane mignotta zoccola cazzo merda merdos* frocio froci ricchion*
    fottiti bastardo bastarda bastardi rincoglionit* terrone terroni cretino cretina`,
  nl: `klootzak* kutwijf kuthoer kankerlijer* kankerhoer* kankerjood teringlijer* tyfuslijer* hoerenzoon
    debiel debielen godverdomme optyfen oprotten opflikkeren geitenneuker* smeerlap*`,
  pl: `kurwa kurwo kurwy skurwysyn* skurwiel* chuj* huj pierdol* spierdal* wypierdal* jeban* jebac zjeb* pojeb* cwel*
    dziwk* pizda pizdo debilu kretyn* kutas* ciota czarnuch* szmato`,
  pt: `caralho fodase arrombad* cuzao otario otaria babaca* vagabunda* viado viados buceta* bosta
    desgracado desgracada piranhona`,
  ru: `хуй* нахуй пизд* бля бляд* ебан* ебат* уебок уебищ* мудак* мудил* пидор* пидар* сука суки шлюх* гандон* долбоеб* мразь`,
  tr: `orospu* siktir* sikeyim sikerim amcık yarrak* pezevenk* şerefsiz* gerizekal* yavşak*`,
};

const entries = Object.values(BY_LANGUAGE).flatMap((list) => list.split(/\s+/));
export const FOREIGN_SWEAR_WORDS = entries.map((entry) => entry.replace('*', ''));
const SWEAR_WORD = new RegExp(
  `^(?:${entries.map((entry) => foldWord(entry) + (entry.endsWith('*') ? '' : '$')).join('|')})`,
);

export const swearsInOtherLanguage = (text: string): boolean =>
  wordsOf(text).some((word) => SWEAR_WORD.test(word));
