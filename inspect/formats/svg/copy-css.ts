import { type CSSToken, TokenType, tokenize } from '@csstools/css-tokenizer';
import type { CopyContext } from '../format';
import { CSS_FUNCTIONS, CSS_RULES } from './allowed';

const OPENING = [TokenType.Function, TokenType.OpenParen, TokenType.OpenCurly, TokenType.OpenSquare];
const CLOSING = [TokenType.CloseParen, TokenType.CloseCurly, TokenType.CloseSquare];
const DROPPED = [TokenType.Comment, TokenType.BadURL, TokenType.BadString, TokenType.CDO, TokenType.CDC];

/** The last token of the function or the rule that starts here. */
function endOf(tokens: CSSToken[], start: number): number {
  const ends =
    tokens[start]?.[0] === TokenType.Function ? CLOSING : [TokenType.Semicolon, TokenType.CloseCurly];
  for (let [at, depth] = [start, 0]; at < tokens.length; at++) {
    const [type] = tokens[at] as CSSToken;
    depth += Number(OPENING.includes(type)) - Number(CLOSING.includes(type));
    if (depth <= 0 && ends.includes(type)) return at;
  }
  return tokens.length;
}

/** A style sheet or a value that loads nothing. A browser undoes escapes, and so does the tokenizer. */
export function copyCss(css: string, { noteRemoved }: Pick<CopyContext, 'noteRemoved'>): string {
  // Without either there is no function, address or rule.
  if (!/[(@]/.test(css)) return css;
  const tokens = tokenize({ css });
  function address(target: string): string {
    if (/^\s*#[^\s"'()\\]+\s*$/.test(target)) return `url(${target.trim()})`;
    noteRemoved(/^\s*data:/i.test(target) ? 'embedded_file' : 'external_content');
    return 'none ';
  }
  let copy = '';
  for (let at = 0; at < tokens.length; at++) {
    const token = tokens[at] as CSSToken;
    if (token[0] === TokenType.URL) copy += address(token[4].value);
    else if (token[0] === TokenType.Function && !CSS_FUNCTIONS.has(token[4].value.toLowerCase())) {
      const end = endOf(tokens, at);
      const target = tokens.slice(at, end).find((each) => each[0] === TokenType.String);
      copy += target ? address(target[4].value) : 'none ';
      at = end;
    } else if (token[0] === TokenType.AtKeyword && !CSS_RULES.has(token[4].value.toLowerCase())) {
      if (token[4].value.toLowerCase() === 'import') noteRemoved('external_content');
      copy += ' ';
      at = endOf(tokens, at);
    } else copy += DROPPED.includes(token[0]) ? '\n' : token[1];
  }
  return copy;
}
