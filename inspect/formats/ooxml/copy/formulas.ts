// A formula that reaches outside its workbook is replaced by its last value.
import { callsDde, isWebLink } from '../../links';
import { attributeOf, type XmlElement, type XmlRules } from '../../text/rewrite-xml';

const OUTSIDE =
  /\[\d+\]|\b(WEBSERVICE|IMAGE|RTD|CALL|EXEC|REGISTER(\.ID)?|SQL\.REQUEST|STOCKHISTORY|CUBE\w+|IMPORT\w+|PY)\s*\(/i;
const LINK = /\bHYPERLINK\s*\(\s*(?:"([^"]*)"\s*[,)])?/gi;

function reachesOut(formula: string): boolean {
  const links = [...formula.matchAll(LINK)].map(([, target = '']) => target);
  return (
    callsDde(formula) ||
    OUTSIDE.test(formula.replace(/"[^"]*"/g, '""').replaceAll('_xlfn.', '')) ||
    links.some((target) => !target.startsWith('#') && !isWebLink(target))
  );
}

const isCellFormula = ({ name, parent }: XmlElement) => name === 'f' && parent?.name === 'c';

export function formulaRules(): Required<Pick<XmlRules, 'open' | 'text'>> {
  const droppedShared = new Set<string | undefined>();
  return {
    open(element) {
      const isSharedDropped = isCellFormula(element) && droppedShared.has(attributeOf(element, 'si') ?? '');
      const runsByItself =
        element.name === 'definedName' && /auto_/i.test(attributeOf(element, 'name') ?? '');
      // A child would cut the formula in two.
      if (isSharedDropped || runsByItself || (element.parent && isCellFormula(element.parent)))
        element.fate = 'drop';
    },
    text(element, text) {
      const isFormula = /^(f|formula[12]?|definedName|(calculatedColumn|totalsRow)Formula)$/.test(
        element.name,
      );
      if (!isFormula || element.namespace.includes('/chart') || !reachesOut(text)) return text;
      if (isCellFormula(element)) {
        element.fate = 'drop';
        droppedShared.add(attributeOf(element, 'si'));
      }
      return '#REF!';
    },
  };
}
