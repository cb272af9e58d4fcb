// Whether a run of a Word document can be seen, by its own format, its styles, and the shading behind it.
import { readElements } from '../text/elements';

/** What one style or element says. Colours are in hex, and a `shade` of null is one that cannot be told. */
interface Look {
  isVanished?: boolean;
  halfPoints?: number;
  widthPercent?: number;
  colour?: string;
  shade?: string | null;
}

interface Style {
  look: Look;
  basedOn?: string;
}

export interface WordStyles {
  defaults: Look;
  paragraphDefault?: string;
  byId: Map<string, Style>;
}

const WHITE = 'ffffff';
const LEAST_HALF_POINTS = 4;
/** Of 255, in any colour. */
const LEAST_CONTRAST = 16;
const MAX_STYLE_DEPTH = 20;
const HEX = /^[\da-f]{6}$/i;

type Attributes = Record<string, string | undefined>;

function readProperty(look: Look, name: string, { val, ...rest }: Attributes): void {
  if (name === 'vanish') look.isVanished = !/^(0|false|off)$/.test(val ?? '');
  if (name === 'sz') look.halfPoints = Number.parseFloat(val ?? '') * (val?.endsWith('pt') ? 2 : 1);
  if (name === 'w') look.widthPercent = Number.parseFloat(val ?? '');
  // Word goes by the theme, whatever the value beside it says.
  const isThemeWhite = /^(background|light)1$/.test(rest.themecolor ?? '') && !rest.themeshade;
  if (name === 'color') look.colour = isThemeWhite ? WHITE : val;
  if (name === 'highlight' && val !== 'none')
    look.shade = val === 'white' ? WHITE : val === 'black' ? '000000' : null;
  if (name !== 'shd' || val === 'nil') return;
  if (val && val !== 'clear') look.shade = null;
  else if (HEX.test(rest.fill ?? '')) look.shade = rest.fill;
}

const attributesOf = (attributes: { name: string; value: string }[]): Attributes =>
  Object.fromEntries(attributes.map(({ name, value }) => [name, value]));

export async function readWordStyles(chunks: AsyncIterable<string> | Iterable<string>): Promise<WordStyles> {
  const styles: WordStyles = { defaults: {}, byId: new Map() };
  let style: Style = { look: styles.defaults };
  await readElements(chunks, 'xml', [
    {
      open({ name, attributes }) {
        const values = attributesOf(attributes);
        if (name === 'style') {
          style = { look: {} };
          styles.byId.set(values.styleid ?? '', style);
          if (values.type === 'paragraph' && /^(1|true|on)$/.test(values.default ?? ''))
            styles.paragraphDefault = values.styleid;
        } else if (name === 'basedon') style.basedOn = values.val;
        else readProperty(style.look, name, values);
      },
    },
  ]);
  return styles;
}

/** Each holds the properties of the element that it lies in. */
const PROPERTIES = /^(rpr|ppr|tcpr|tblpr)$/;
const HOLDERS = /^(r|p|tc|tbl|txbxcontent)$/;

/** Is told of a part's elements as they come. */
export class RunLooks {
  private readonly holders: { name: string; look: Look; styleId?: string }[] = [];
  /** How many lists of properties are open. One within another is a paragraph mark's, or an earlier revision's. */
  private depth = 0;
  private attributes: Attributes = {};
  private ground: string | null = WHITE;

  constructor(private readonly styles: WordStyles) {}

  open(name: string): void {
    this.attributes = {};
    if (PROPERTIES.test(name)) this.depth++;
    // A text box has a fill of its own, or lies over a picture.
    if (HOLDERS.test(name)) this.holders.push({ name, look: name === 'txbxcontent' ? { shade: null } : {} });
  }

  attribute(name: string, value: string): void {
    this.attributes[name] = value;
  }

  close(name: string): void {
    const holder = this.holders.at(-1);
    if (PROPERTIES.test(name)) this.depth = Math.max(0, this.depth - 1);
    else if (name === holder?.name) this.holders.pop();
    else if (name === 'background')
      this.ground = HEX.test(this.attributes.color ?? '') ? (this.attributes.color ?? null) : null;
    else if (holder && this.depth === 1 && /^(r|p|tbl)style$/.test(name))
      holder.styleId = this.attributes.val;
    else if (holder && this.depth === 1) readProperty(holder.look, name, this.attributes);
  }

  get isHidden(): boolean {
    // The nearest first.
    const looks = [
      ...this.holders.slice(-MAX_STYLE_DEPTH).reverse().flatMap(this.looksOf),
      this.styles.defaults,
    ];
    const first = <Key extends keyof Look>(key: Key) => looks.find((look) => look[key] !== undefined)?.[key];
    const size = (first('halfPoints') ?? 20) * Math.min(1, (first('widthPercent') ?? 100) / 25);
    if (first('isVanished') || size < LEAST_HALF_POINTS) return true;
    const [colour = '', shade = this.ground] = [first('colour'), first('shade')];
    if (!HEX.test(colour) || shade === null) return false;
    const [ink, paper] = [Buffer.from(colour, 'hex'), Buffer.from(shade, 'hex')];
    return ink.every((value, at) => Math.abs(value - (paper[at] as number)) < LEAST_CONTRAST);
  }

  private readonly looksOf = ({ name, look, styleId }: (typeof this.holders)[number]): Look[] => {
    const looks = [look];
    let style = this.styles.byId.get(styleId ?? (name === 'p' ? (this.styles.paragraphDefault ?? '') : ''));
    for (; style && looks.length < MAX_STYLE_DEPTH; style = this.styles.byId.get(style.basedOn ?? '')) {
      // A table's style shades only some of its rows, and colours their text to match.
      const { shade, colour, ...rest } = style.look;
      looks.push(name === 'tbl' ? { ...rest, shade: shade && null } : style.look);
    }
    return looks;
  };
}
